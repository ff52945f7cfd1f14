"""Charts, sentences, the report, LaTeX and the exported tables."""
