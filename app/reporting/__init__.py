"""What leaves the room: plots, exported graphs and tables, and the report."""
