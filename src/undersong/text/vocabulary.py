"""Build the vocabulary of a training sample."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence

import numpy as np

from undersong.core.corpus import Corpus, Tokens
from undersong.core.vocabulary import Vocabulary
from undersong.text.lexicon import Lexicon

MAX_WORDS = 50_000
MIN_USES = 2
SMALL_SAMPLE = 200
"""Below this many texts, most of what they are about is said only once."""
MIN_LEMMA_SHARE = 0.05


def build_vocabulary(
    words: Tokens, lemmas: Sequence[str | None], minority_lemmas: Container[str | None] = ()
) -> Vocabulary:
    """`lemmas` holds the lemma of each of `words.words`, or None for a stop word.

    A minority language has few texts to repeat a word in, so its lemmas need only one use.
    """
    uses = np.bincount(words.ids, minlength=len(words.words)).tolist()
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word, lemma, count in zip(words.words, lemmas, uses, strict=True):
        if lemma is not None and count:
            spellings[lemma][word.removesuffix("'s")] += count
    min_uses = MIN_USES if len(words) >= SMALL_SAMPLE else 1
    ranked = sorted((-counts.total(), lemma) for lemma, counts in spellings.items())
    kept = [
        lemma for minus_uses, lemma in ranked if -minus_uses >= min_uses or lemma in minority_lemmas
    ][:MAX_WORDS]
    return Vocabulary(kept, [_shown_as(lemma, spellings[lemma]) for lemma in kept])


def build_corpus(
    texts: Sequence[str],
    words: Tokens,
    lemmas: Sequence[str | None],
    vocabulary: Vocabulary,
    lexicon: Lexicon,
) -> Corpus:
    entries = vocabulary.ids(lemmas)
    content = lexicon.content(words).recode(entries, vocabulary.words)
    if (pieces := lexicon.in_pieces(words)) is not words:
        entries = vocabulary.ids(lexicon.lemmas(pieces.words))
    return Corpus(texts, pieces, content, entries)


def _shown_as(lemma: str, spellings: Counter[str]) -> str:
    """The lemma, unless people hardly write it: "united" and "aws" are not "unite" and "aw"."""
    if spellings[lemma] >= MIN_LEMMA_SHARE * spellings.total():
        return lemma
    return min(spellings, key=lambda word: (-spellings[word], word))
