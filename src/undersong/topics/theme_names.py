"""Say what a theme's topics share, from their keywords."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, count, product

from undersong.core.topics import WORDS_IN_NAME, same_stem

WORDS_KEPT = 30

Wording = dict[str, float]
"""A theme's keywords with their weights, heaviest first."""


def wording(keywords: Iterable[Sequence[str]], sizes: Iterable[int]) -> Wording:
    """Of some topics. The roots let a word that several share outweigh the largest one's own."""
    weights: Wording = defaultdict(float)
    for words, size in zip(keywords, sizes, strict=True):
        for rank, word in enumerate(words, 1):
            weights[word] += math.sqrt((size + 1) / rank)
    heaviest = sorted(weights, key=lambda word: -weights[word])[:WORDS_KEPT]
    return {word: round(weights[word], 2) for word in heaviest}


def likeness(first: Wording, second: Wording) -> float:
    lengths = math.hypot(*first.values()) * math.hypot(*second.values())
    return sum(weight * second.get(word, 0) for word, weight in first.items()) / (lengths or 1)


def leading_words(own: Wording, others: Collection[Wording] = ()) -> list[str]:
    """Without repeats. A word counts for less the more that `others` use it."""

    def merit(word: str) -> float:
        return own[word] ** 2 / (own[word] + sum(other.get(word, 0) for other in others) or 1)

    chosen: list[str] = []
    for word in sorted(own, key=merit, reverse=True):
        pairs = product(word.split(), " ".join(chosen).split())
        if not any(new == said or same_stem(new, said) for new, said in pairs):
            chosen.append(word)
    return chosen


def theme_name(own: Wording, others: Collection[Wording], taken: Collection[str]) -> str:
    """Its last word gives way until no name that is `taken` has the same words."""
    words, last = leading_words(own, others), WORDS_IN_NAME - 1
    worded = ([*words[:last], word] for word in words[last:]) if words[last:] else [words]
    numbered = ([*words[:last], str(number)] for number in count(2))
    used = [set(name.split(", ")) for name in taken]
    return ", ".join(next(name for name in chain(worded, numbered) if set(name) not in used))
