"""The policy that builds a graph edge by edge. Only this part needs torch."""
