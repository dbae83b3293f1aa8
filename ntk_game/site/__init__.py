"""A static site, which replays what Python worked out when it was built."""
