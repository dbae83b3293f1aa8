"""The poster's experiments, and a toy problem on which its bounds are known."""
