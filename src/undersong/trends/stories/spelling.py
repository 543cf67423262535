"""Terms as people wrote them: phrases with their capitals, and whole hashtags."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import regex

from undersong.text.clean import clean
from undersong.text.lexicon import Lexicon
from undersong.trends.stories.terms import HASHTAG, hashes, mix

MAX_LOWER_CASE = 0.3
_SENTENCE_START = regex.compile(r"(?:^|[.!?:])\W*$")


@dataclass(frozen=True)
class Word:
    term: int
    start: int
    end: int


@dataclass(frozen=True)
class Spelled:
    """A post's prose, which is its cleaned text less its hashtags."""

    prose: str
    words: list[Word]
    """The content words of `prose`."""
    hashtags: dict[int, str]


def spell(texts: Sequence[str], lexicon: Lexicon) -> list[Spelled]:
    prose = clean(HASHTAG.sub(" | ", text) for text in texts).to_pylist()
    words = lexicon.content(lexicon.tokenize(prose)).to_lists()
    tags = [HASHTAG.findall(text) for text in texts]
    distinct = list({word.lower() for some in words + tags for word in some})
    lemmas = {word: it for word, it in zip(distinct, lexicon.lemmas(distinct), strict=True) if it}
    terms = dict(zip(lemmas, hashes(list(lemmas.values())).tolist(), strict=True))
    return [
        Spelled(
            text,
            list(_located(text, its_words, terms)),
            {terms[tag.lower()]: f"#{tag}" for tag in its_tags if tag.lower() in terms},
        )
        for text, its_words, its_tags in zip(prose, words, tags, strict=True)
    ]


def find_names(posts: Sequence[Spelled]) -> tuple[list[int], list[int]]:
    """Words that people capitalise inside a sentence or write only as hashtags, and their pairs."""
    capitals, small = Counter[int](), Counter[int]()
    for post in posts:
        is_headline = not any(post.prose[word.start].islower() for word in post.words)
        capitals.update(dict.fromkeys(post.hashtags, 0))
        for word in post.words:
            if not post.prose[word.start].isupper():
                small[word.term] += 1
            else:
                is_first = _SENTENCE_START.search(post.prose, 0, word.start)
                capitals[word.term] += not (is_headline or is_first)
    names = {
        term
        for term, count in capitals.items()
        if small[term] <= MAX_LOWER_CASE * (count + small[term])
    }
    pairs = [
        (first.term, second.term)
        for post in posts
        for first, second in pairwise(post.words)
        if first.term in names and second.term in names
    ]
    return list(names), mix(*np.array(pairs, np.int64).reshape(-1, 2).T).tolist()


def _located(text: str, words: list[str], terms: dict[str, int]) -> Iterator[Word]:
    lower, end = text.replace("İ", "I").lower(), 0  # the one letter that lower() makes longer
    for word in words:
        if (start := lower.find(word, end)) >= 0:
            end = start + len(word)
            if word in terms:
                yield Word(terms[word], start, start + len(word.removesuffix("'s")))
