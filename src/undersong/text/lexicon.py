"""What a feed's words are: where they end, which carry content, and their dictionary forms."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Self

import numpy as np
import pyarrow as pa
import regex
import simplemma
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from undersong.core.corpus import Tokens
from undersong.text.stop_words import is_word_of, usual_stop_words
from undersong.text.tokens import tokenize

WORDS_REMEMBERED = 200_000
# Numbers and codes ("2hrs", "ua1234"), laughter-length runs, single letters and kana endings.
_NO_CONTENT = regex.compile(r"[\d_].*|.*\d{3}.*|.{41,}|[^\p{Han}\p{Hangul}]|\p{Hiragana}{2}")


class Lexicon:
    def __init__(
        self,
        languages: Sequence[str],
        stop_words: Mapping[str, Iterable[str]] | None = None,
        own_words: Iterable[str] = (),
        own_lemmas: Mapping[str, str] | None = None,
    ) -> None:
        """`stop_words` has the words to drop from each language's texts."""
        self.languages = list(languages)
        lists = stop_words or {code: usual_stop_words(code) for code in languages}
        self._stop_words = {code: set(lists[code]) for code in languages}
        self._never_kept = set.intersection(*self._stop_words.values())
        disputed = set.union(*self._stop_words.values()) - self._never_kept
        self._disputed = {word for word in disputed if not _NO_CONTENT.fullmatch(word)}
        self._own_words = frozenset(own_words)
        self._own_lemmas = dict(own_lemmas or {})
        self._dictionaries = tuple(code for code in languages if code in SUPPORTED_LANGUAGES)
        self._remembered_lemma = lru_cache(WORDS_REMEMBERED)(self._lemma)
        self._remembered_homes = lru_cache(WORDS_REMEMBERED)(self._homes)

    def description(self) -> dict[str, Any]:
        """The arguments that make it again, as plain JSON values."""
        return {
            "languages": self.languages,
            "stop_words": {code: sorted(words) for code, words in self._stop_words.items()},
            "own_words": sorted(self._own_words),
            "own_lemmas": self._own_lemmas,
        }

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        """scikit-learn copies fitted estimators between processes; the cache cannot go along."""
        return type(self), tuple(self.description().values())

    def tokenize(self, texts: Sequence[str] | pa.Array) -> Tokens:
        return tokenize(texts, self._own_words)

    def in_pieces(self, words: Tokens) -> Tokens:
        """With the feed's own words apart again, since related words share their characters."""
        if not (own := list(self._own_words.intersection(words.words))):
            return words
        pieces = dict(zip(own, tokenize(own).to_lists(), strict=True))
        return words.expand(Tokens.from_lists(pieces.get(word, [word]) for word in words.words))

    def lemmas(self, words: Iterable[str]) -> list[str | None]:
        """Each word's lemma, or None for a word that is dropped in every language."""
        return list(map(self._remembered_lemma, words))

    def content(self, words: Tokens) -> Tokens:
        """Without what only each text's own language drops: "die" in German, but not in English."""
        if self._disputed.isdisjoint(words.words):
            return words
        drops = np.array([[w in stop for stop in self._stop_words.values()] for w in words.words])
        return words.keep(~(drops[words.ids] & self._text_languages(words)[words.rows]).any(axis=1))

    def word_languages(self, words: Tokens) -> np.ndarray:
        """For each of `words.words`, the place in `languages` of the one that writes it most."""
        if len(self.languages) == 1:
            return np.zeros(len(words.words), int)
        possible = self._text_languages(words)
        certain = possible & (possible.sum(axis=1, keepdims=True) == 1)
        return (self.content(words).counts().T @ certain.astype(np.float32)).argmax(axis=1)

    def with_own_lemmas(self, words: Tokens) -> Self:
        """Read these words in their own languages. Otherwise the first dictionary to recognise a
        word has it, and the German one makes "finden" of the English "find"."""
        if len(self._dictionaries) < 2:
            return self
        own_lemmas = {}
        for word, place in zip(words.words, self.word_languages(words).tolist(), strict=True):
            if (code := self.languages[place]) in self._dictionaries:
                lemma = _look_up(word, (code,), self._stop_words[code])
                if lemma and lemma != self._lemma(word):
                    own_lemmas[word] = lemma
        return type(self)(self.languages, self._stop_words, self._own_words, own_lemmas)

    def _text_languages(self, words: Tokens) -> np.ndarray:
        """Texts x languages: true for those that have the most of a text's words."""
        homes = np.array(list(map(self._remembered_homes, words.words)), np.float32)
        votes = words.counts() @ homes.reshape(-1, len(self.languages))
        return votes == votes.max(axis=1, keepdims=True)

    def _homes(self, word: str) -> list[bool]:
        return [is_word_of(word, code) for code in self.languages]

    def _lemma(self, word: str) -> str | None:
        return self._own_lemmas.get(word) or _look_up(word, self._dictionaries, self._never_kept)


def _look_up(word: str, dictionaries: tuple[str, ...], stop_words: set[str]) -> str | None:
    word = word.removesuffix("'s")
    if word in stop_words or _NO_CONTENT.fullmatch(word):
        return None
    if not dictionaries or not word.isalpha():
        return word
    lemma = simplemma.lemmatize(word, dictionaries).lower()
    # A content word must not turn into a stop word, as "mines" would into "mine".
    return word if lemma in stop_words else lemma
