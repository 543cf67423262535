"""From texts to a few numbers each, without labels or a network."""
