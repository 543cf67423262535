"""Topics over time: days, counts and signals."""
