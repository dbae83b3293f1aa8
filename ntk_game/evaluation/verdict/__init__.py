"""Whether a constraint was met and, if it was not, why."""
