"""The queue with its runner, fair shares and a visitor's limits."""
