"""The published recipe (`--recipe on-policy`): edges in any order, trained on-policy."""
