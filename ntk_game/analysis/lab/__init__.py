"""The linearization lab: sweeps over width and radius, and the checks that explain them."""
