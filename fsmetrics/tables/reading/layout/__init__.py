"""Which rows and columns of a file are its data."""
