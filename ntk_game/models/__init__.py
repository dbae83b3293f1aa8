"""The network (4), its linearization and its infinite-width limit."""
