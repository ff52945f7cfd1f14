"""The forms that fill in a recipe."""
