"""Find files, on disk or elsewhere, and open them as text."""
