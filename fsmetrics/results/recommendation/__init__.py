"""Which metric, and which model."""
