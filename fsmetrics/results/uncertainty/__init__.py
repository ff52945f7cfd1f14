"""Confidence intervals, and when a difference is significant."""
