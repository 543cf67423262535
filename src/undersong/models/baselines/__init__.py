"""Reference models to compare with."""
