"""The folder that holds finished stages, run history and the published result."""
