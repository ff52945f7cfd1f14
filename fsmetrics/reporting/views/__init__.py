"""A view is one answer, which pages and reports share."""
