"""Train a model on prepared text, label posts with it, and keep it in a folder."""
