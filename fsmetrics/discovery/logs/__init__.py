"""A log, its lookups and its gradebooks become one set of rows."""
