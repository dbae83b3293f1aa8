"""The poster's dual ascent."""
