"""Bringing in a visitor's table, drawing or saved run."""
