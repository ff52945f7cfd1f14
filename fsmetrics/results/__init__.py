"""A finished run becomes tidy tables, intervals and comparisons."""
