"""Every setting, declared once. Loads nothing heavy."""
