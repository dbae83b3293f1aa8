"""Charts as plain values, and the renderers that draw them."""
