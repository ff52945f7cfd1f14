"""Nested cross-validation: the folds, their checks, and the inner scores."""
