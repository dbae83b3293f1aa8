"""Everything that is read off a run or a family of runs."""
