"""What people have said of the variables, and the graph that follows from it."""
