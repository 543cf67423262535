"""Sentence and word vectors, and how much of a vocabulary they cover."""
