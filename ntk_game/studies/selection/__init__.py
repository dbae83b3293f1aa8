"""Which of a run's classifiers to use, and what that choice costs."""
