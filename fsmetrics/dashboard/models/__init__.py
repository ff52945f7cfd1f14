"""The parts of the Models page. Each is about the model in focus."""
