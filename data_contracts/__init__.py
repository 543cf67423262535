"""The Great Expectations suites that a run must meet."""
