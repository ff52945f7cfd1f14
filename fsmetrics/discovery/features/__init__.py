"""What a discovered feature is, and how it is computed."""
