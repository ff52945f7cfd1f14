"""A tidy table becomes a Plotly figure."""
