"""The search for a subset of features."""
