"""What takes rows from several files: made-up ids, deletions, edits and repeats."""
