"""Read feeds: one reader per format, listed in `reading.READERS`."""
