"""Which kind each column is, and its values."""
