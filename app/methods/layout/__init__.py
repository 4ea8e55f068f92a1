"""Where a graph's variables, links and lanes are drawn, in the window and on a page."""
