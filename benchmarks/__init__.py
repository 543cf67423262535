"""Measure Undersong. docs/benchmarks.md has the methods and the figures."""
