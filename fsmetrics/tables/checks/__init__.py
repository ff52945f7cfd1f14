"""Doubts about a data set, before a run."""
