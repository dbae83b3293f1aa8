"""Problem (1): losses, rates, outer functions g and the catalogue of constraints."""
