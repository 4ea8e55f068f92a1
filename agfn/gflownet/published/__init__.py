"""The published recipe, kept as the baseline: edges in any order, trained on-policy."""
