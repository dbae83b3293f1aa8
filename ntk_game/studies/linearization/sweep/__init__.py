"""The linearization error over a grid of widths and radii."""
