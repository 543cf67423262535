"""Find groups among vectors, and describe them in words."""
