"""The engine as a scikit-learn classifier."""
