"""Drawing graphs from the posterior, by the chains and the policy together."""
