"""Held-out perplexity by document completion."""

import numpy as np

from undersong.core.corpus import Corpus
from undersong.core.model import Generative


def completion_perplexity(model: Generative, held_out: Corpus) -> float | None:
    """Infer from the first half of each text, and score the lemmas of the second half.

    None if no text has two lemmas.
    """
    corpus = held_out.take(np.flatnonzero(held_out.lemmas.lengths > 1))
    if not len(corpus):
        return None
    lemmas = corpus.lemmas
    position = np.arange(len(lemmas.ids)) - lemmas.offsets[lemmas.rows]
    first_half = position < lemmas.lengths[lemmas.rows] // 2
    seen = lemmas.keep(first_half)
    # The sentences are rebuilt from the seen lemmas, so that an encoder cannot read the answer.
    texts = [" ".join(words) for words in seen.to_lists()]
    observed = Corpus(texts, seen, seen, np.arange(len(seen.words)))
    hidden = lemmas.keep(~first_half)
    return float(np.exp(-model.log_likelihood(observed, hidden) / len(hidden.ids)))
