"""The fitted model: each variable as a function of its causes, and what setting some would do."""
