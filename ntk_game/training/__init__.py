"""The algorithms, their players, and the one driver that runs them."""
