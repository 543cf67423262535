"""The default model: a word table taught by a sentence encoder."""
