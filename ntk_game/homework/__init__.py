"""A sheet for each student, and the marking of their answers."""
