"""Servers that live exactly as long as the command that needs them."""
