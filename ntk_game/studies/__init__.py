"""Recipes for figures. Each module here may define studies, which are found by name."""
