"""What the paper proves, beside what a run measures."""
