"""The controls and views that pages share."""
