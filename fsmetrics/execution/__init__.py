"""Searches are grouped into tasks, and run in this process, in workers or on a cluster."""
