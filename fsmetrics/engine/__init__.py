"""Folds, oversampling, the searches and the nested study."""
