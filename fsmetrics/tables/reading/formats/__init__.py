"""Each file format's bytes become columns of cells."""
