"""Choose the keywords that people read: a topic's top words, as its hashtags and phrases."""

from collections import Counter

import numpy as np

from undersong.core.corpus import Corpus, Tokens
from undersong.core.topics import same_stem, top_word_ids
from undersong.text.hashtags import Hashtags
from undersong.text.tokens import UNSPACED_SCRIPT

KEYWORDS = 10
CANDIDATES = 30
MIN_PHRASE_USES = 4
MIN_PHRASE_SHARE = 0.5
MIN_PARTNER_SHARE = 0.2
MIN_TAG_LIFT = 2
"""How many times commoner in a topic than in the feed a tag of stop words must be."""

Wordings = dict[int, tuple[str, list[str]]]
"""For a vocabulary word: the keyword that shows it, and the words that this leaves no need for."""


def choose_keywords(
    word_weights: np.ndarray, corpus: Corpus, labels: np.ndarray, hashtags: Hashtags
) -> list[list[str]]:
    tags = hashtags.of_texts
    usual_shares = np.bincount(tags.ids, minlength=len(tags.words)) / len(corpus)
    keywords = []
    for topic, candidates in enumerate(top_word_ids(word_weights, CANDIDATES)):
        if (used := word_weights[topic, candidates] != 0).any():
            candidates = candidates[used]
        members = corpus.take(rows := np.flatnonzero(labels == topic))
        uses = np.bincount(members.lemmas.ids, minlength=len(members.lemmas.words))
        tag_uses = Counter(tags.take(rows).ids.tolist())
        tagged = _as_hashtags(tag_uses, hashtags, uses)
        uses_as_words = uses.copy()
        uses_as_words[list(tagged)] = 0
        wordings = _phrases(members, uses_as_words) | tagged
        chosen = _keywords(candidates, members.lemmas, wordings, uses)
        for tag, count in tag_uses.items():
            is_particular = count >= max(
                MIN_PHRASE_USES, MIN_TAG_LIFT * usual_shares[tag] * len(rows)
            )
            if is_particular and not hashtags.lemmas.take(np.array([tag])).ids.size:
                place = sum(other >= count for _, other in chosen)
                chosen.insert(place, (tags.words[tag], count))
        keywords.append([keyword for keyword, _ in chosen[:KEYWORDS]])
    return keywords


def _keywords(
    candidates: np.ndarray, lemmas: Tokens, wordings: Wordings, uses: np.ndarray
) -> list[tuple[str, int]]:
    """Each keyword, and how often the topic uses its word."""
    keywords: dict[str, tuple[str, int]] = {}
    said: list[str] = []
    for entry in candidates.tolist():
        word = lemmas.words[entry]
        if len(keywords) < KEYWORDS and not any(
            word == other or same_stem(word, other) for other in said
        ):
            keyword, parts = wordings.get(entry, (word, [word]))
            if any(part in said for part in parts):
                keyword, parts = word, [word]
            keywords.setdefault(keyword.strip("#").lower(), (keyword, uses[entry]))
            said += parts
    return list(keywords.values())


def _as_hashtags(tag_uses: Counter[int], hashtags: Hashtags, uses: np.ndarray) -> Wordings:
    """For each word that a topic writes more often in one tag than outside any: that tag."""
    ranked = tag_uses.most_common()
    lemmas = hashtags.lemmas.take(np.array([tag for tag, _ in ranked], int))
    counts = np.array([count for _, count in ranked], int)[lemmas.rows]
    entries, commonest, places = np.unique(lemmas.ids, return_index=True, return_inverse=True)
    plain = uses[entries] - np.bincount(places, counts)
    wins = commonest[counts[commonest] > plain]
    return {
        entry: (hashtags.of_texts.words[ranked[row][0]], [lemmas.words[entry]])
        for entry, row in zip(lemmas.ids[wins].tolist(), lemmas.rows[wins].tolist(), strict=True)
    }


def _phrases(members: Corpus, uses: np.ndarray) -> Wordings:
    """For each word that these texts mostly write as half of one phrase: it, and its two words."""
    written = members.words.words
    codes, counts = np.unique(members.words.pairs()[1], return_counts=True)
    halves = np.stack(np.divmod(codes, len(written)), axis=1)
    both = members.entries[halves]
    rarer, commoner = np.sort(np.where(both >= 0, uses[both], 0), axis=1).T
    needed = np.maximum(MIN_PHRASE_SHARE * rarer, MIN_PARTNER_SHARE * commoner).clip(
        MIN_PHRASE_USES
    )
    # A pair that is commoner than one of its halves holds a stop word, or a piece of a hashtag.
    found = np.flatnonzero((needed <= counts) & (counts <= rarer) & (both[:, 0] != both[:, 1]))
    phrases: Wordings = {}
    for pair in found[np.argsort(counts[found], kind="stable")]:
        words = [written[half] for half in halves[pair]]
        phrase = ("" if all(map(UNSPACED_SCRIPT.search, words)) else " ").join(words)
        parts = [members.lemmas.words[entry] for entry in both[pair]]
        phrases |= dict.fromkeys(both[pair].tolist(), (phrase, parts))
    return phrases
