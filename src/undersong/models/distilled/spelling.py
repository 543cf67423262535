"""Read an unknown word as the known words that it is a typo, an inflection or a compound of."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from undersong.core.corpus import Tokens

MIN_LETTERS = 4
"""Shorter words are too often one slip from an unrelated one."""
MAX_LETTERS = 30
MIN_PART = 3
MAX_ENDING = 3
WORDS_REMEMBERED = 300_000
"""Memory, against guessing the same word again."""


class Spelling:
    def __init__(self, words: Sequence[str]) -> None:
        """`words` are ordered commonest first, and a commoner word wins a tie."""
        self.words = words
        self._ids = {word: position for position, word in enumerate(words)}
        self._guesses: dict[str, list[int]] = {}

    def read(self, tokens: Tokens) -> tuple[Tokens, Tokens]:
        """The texts in known words, and just the words that stand in for unknown ones."""
        in_use = np.bincount(tokens.ids, minlength=len(tokens.words)).tolist()
        readings = [
            self._reading(word) if uses else []
            for word, uses in zip(tokens.words, in_use, strict=True)
        ]
        ids = np.array([word for reading in readings for word in reading])
        lengths = np.array([len(reading) for reading in readings], dtype=np.int64)
        per_word = Tokens.from_lengths(ids, lengths, self.words)
        unknown = np.array([word not in self._ids for word in tokens.words], dtype=bool)
        return tokens.expand(per_word), tokens.keep(unknown[tokens.ids]).expand(per_word)

    def _reading(self, word: str) -> list[int]:
        if word in self._ids:
            return [self._ids[word]]
        if not MIN_LETTERS <= len(word) <= MAX_LETTERS or not word.isalpha():
            return []
        if (guess := self._guesses.get(word)) is None:
            guess = self._typo(word) or self._compound(word) or self._stem(word)
            if len(self._guesses) < WORDS_REMEMBERED:
                self._guesses[word] = guess
        return guess

    def _typo(self, word: str) -> list[int]:
        """A letter too many, too few, wrong or swapped: the two words share a shortened form."""
        near = [
            self._by_shortening[form] for form in _shortenings(word) if form in self._by_shortening
        ]
        return [min(near)] if near else []

    def _compound(self, word: str) -> list[int]:
        """The fewest known words that spell it, as in a lower-case hashtag."""
        best: dict[int, list[int]] = {0: []}
        for start in range(len(word)):
            for end in range(start + MIN_PART, len(word) + 1) if start in best else ():
                part = self._ids.get(word[start:end])
                if part is not None and (end not in best or len(best[start]) + 1 < len(best[end])):
                    best[end] = [*best[start], part]
        return best.get(len(word), [])

    def _stem(self, word: str) -> list[int]:
        stems = (word[:-cut] for cut in range(2, MAX_ENDING + 1) if len(word) - cut > MIN_LETTERS)
        return [self._ids[stem] for stem in stems if stem in self._ids][:1]

    @cached_property
    def _by_shortening(self) -> dict[str, int]:
        return {
            form: position
            for word, position in reversed(self._ids.items())
            if len(word) >= MIN_LETTERS and word.isalpha()
            for form in _shortenings(word)
        }


def _shortenings(word: str) -> list[str]:
    """The word, and what dropping one letter leaves if that is still long enough to tell."""
    cuts = range(1, len(word)) if len(word) > MIN_LETTERS else ()
    return [word, *(word[:cut] + word[cut + 1 :] for cut in cuts)]
