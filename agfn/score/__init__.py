"""How well an ancestral graph fits the table."""
