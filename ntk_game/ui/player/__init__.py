"""The live player and the panels under it."""
