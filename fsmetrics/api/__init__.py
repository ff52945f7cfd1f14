"""The public functions. Each calls the same workflow as its command."""
