"""Choose the keywords that people read."""

import numpy as np

from undersong.core.corpus import Corpus
from undersong.core.topics import top_word_ids

KEYWORDS = 10


def choose_keywords(
    word_weights: np.ndarray, corpus: Corpus, labels: np.ndarray
) -> list[list[str]]:
    return [
        [corpus.lemmas.words[word] for word in row] for row in top_word_ids(word_weights, KEYWORDS)
    ]
