"""Scores for topics and assignments. They load only NumPy, SciPy and scikit-learn."""
