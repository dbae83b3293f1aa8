"""From a table to a data set: its outcome, its groups and how its inputs are encoded."""
