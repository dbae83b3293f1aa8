"""What is read off a run: its history, its classifiers and their figures."""
