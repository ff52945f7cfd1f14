"""Numbers that are computed several at once."""
