"""The policy that builds a graph pair by pair, and its training, which alone needs torch."""
