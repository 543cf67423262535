"""Data to try Undersong on: a synthetic feed, and the papers' public corpora."""
