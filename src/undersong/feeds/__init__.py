"""Read feeds: one reader per format, listed in `files.READERS`."""
