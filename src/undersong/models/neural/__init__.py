"""Neural topic models: short recipes of shared parts."""
