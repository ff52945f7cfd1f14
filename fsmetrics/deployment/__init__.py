"""A saved model: fitting, scoring, reasons, drift and its card's figures."""
