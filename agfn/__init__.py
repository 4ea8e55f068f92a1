"""The Bayesian method: an Ancestral GFlowNet, its belief and the questions it asks."""
