"""What to ask the expert next, and what the effect is until then."""
