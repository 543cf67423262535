"""Self-taught clustering: a network learns to predict the bits of a reduction of its texts."""
