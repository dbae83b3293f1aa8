"""How close a network stays to its linearization, and why."""
