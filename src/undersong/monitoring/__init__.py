"""How topics change from day to day."""
