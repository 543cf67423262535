"""From raw posts to words: cleaning, language, tokens, lemmas and the vocabulary."""
