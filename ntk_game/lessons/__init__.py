"""Guided lessons and the departures from the paper: text files, checked against the engine."""
