"""The tallies behind the metrics and the groups' ROC curves."""
