"""The models. They load only NumPy, SciPy, scikit-learn and torch."""
