"""Versioned files and their upgrades, workspaces and the task cache."""
