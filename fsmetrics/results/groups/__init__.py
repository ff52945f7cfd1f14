"""Finished predictions, sliced by groups of students. Nothing here fits a model."""
