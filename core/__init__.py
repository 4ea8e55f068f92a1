"""Graphs, tables, answers and the deterministic method. No Qt and no torch."""
