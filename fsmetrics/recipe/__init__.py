"""The recipe: its record, its checks, its flags and its TOML form."""
