"""A saved model, and what is said of the new rows that it scores."""
