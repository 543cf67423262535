"""Which words carry content in a feed's languages, and their dictionary forms."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import regex
import simplemma
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from undersong.text.stop_words import stop_words

WORDS_REMEMBERED = 200_000
# Numbers and codes ("2hrs", "ua1234"), laughter-length runs, single letters and kana endings.
_NO_CONTENT = regex.compile(r"[\d_].*|.*\d{3}.*|.{41,}|[^\p{Han}\p{Hangul}]|\p{Hiragana}{2}")


class Lexicon:
    def __init__(self, languages: Sequence[str]) -> None:
        self.languages = list(languages)
        self._stop_words = set().union(*map(stop_words, languages))
        self._dictionaries = tuple(code for code in languages if code in SUPPORTED_LANGUAGES)
        self._remembered_lemma = lru_cache(WORDS_REMEMBERED)(self._lemma)

    def __reduce__(self) -> tuple[type["Lexicon"], tuple[list[str]]]:
        """scikit-learn copies fitted estimators between processes; the cache cannot go along."""
        return Lexicon, (self.languages,)

    def lemmas(self, words: Iterable[str]) -> list[str | None]:
        """Each word's lemma, or None for a stop word."""
        return list(map(self._remembered_lemma, words))

    def _lemma(self, word: str) -> str | None:
        word = word.removesuffix("'s")
        if word in self._stop_words or _NO_CONTENT.fullmatch(word):
            return None
        if not self._dictionaries or not word.isalpha():
            return word
        lemma = simplemma.lemmatize(word, self._dictionaries).lower()
        # A content word must not turn into a stop word, as "mines" would into "mine".
        return word if lemma in self._stop_words else lemma
