"""The GFlowNet: a policy that builds a graph pair by pair, and its training in torch."""
