"""The two algorithms and the one driver that runs them."""
