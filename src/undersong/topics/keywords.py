"""Choose the keywords that people read: a topic's top words, as phrases where it writes them so."""

import numpy as np

from undersong.core.corpus import Corpus
from undersong.core.topics import same_stem, top_word_ids
from undersong.text.tokens import UNSPACED_SCRIPT

KEYWORDS = 10
CANDIDATES = 30
MIN_PHRASE_USES = 4
MIN_PHRASE_SHARE = 0.5
MIN_PARTNER_SHARE = 0.2


def choose_keywords(
    word_weights: np.ndarray, corpus: Corpus, labels: np.ndarray
) -> list[list[str]]:
    keywords = []
    for topic, candidates in enumerate(top_word_ids(word_weights, CANDIDATES)):
        if (used := word_weights[topic, candidates] != 0).any():
            candidates = candidates[used]
        keywords.append(_keywords(candidates, corpus.take(np.flatnonzero(labels == topic))))
    return keywords


def _keywords(candidates: np.ndarray, members: Corpus) -> list[str]:
    phrases = _phrases(members)
    keywords: list[str] = []
    said: list[str] = []
    for entry in candidates.tolist():
        word = members.lemmas.words[entry]
        if len(keywords) < KEYWORDS and not any(
            word == other or same_stem(word, other) for other in said
        ):
            keyword, parts = phrases.get(entry, (word, [word]))
            if any(part in said for part in parts):
                keyword, parts = word, [word]
            keywords.append(keyword)
            said += parts
    return keywords


def _phrases(members: Corpus) -> dict[int, tuple[str, list[str]]]:
    """For each word that these texts mostly write as half of one phrase: it, and its two words."""
    written = members.words.words
    codes, counts = np.unique(members.words.pairs()[1], return_counts=True)
    halves = np.stack(np.divmod(codes, len(written)), axis=1)
    uses = np.bincount(members.lemmas.ids, minlength=len(members.lemmas.words))
    phrases: dict[int, tuple[str, list[str]]] = {}
    for pair in np.argsort(counts, kind="stable")[np.sum(counts < MIN_PHRASE_USES) :]:
        first, second = both = members.entries[halves[pair]]
        if min(both) < 0 or first == second or counts[pair] < MIN_PARTNER_SHARE * uses[both].max():
            continue
        words = [written[half] for half in halves[pair]]
        phrase = ("" if all(map(UNSPACED_SCRIPT.search, words)) else " ").join(words)
        if counts[pair] >= MIN_PHRASE_SHARE * uses[both].min():
            phrases |= dict.fromkeys(
                both.tolist(), (phrase, [members.lemmas.words[entry] for entry in both])
            )
    return phrases
