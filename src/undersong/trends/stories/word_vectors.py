"""What stands in for the sentence encoder where nothing may be downloaded."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize

from undersong.text.lexicon import Lexicon

DIMENSIONS = 2048


def word_vectors(lexicon: Lexicon, texts: Sequence[str]) -> np.ndarray:
    """Posts are alike as far as they share lemmas."""
    words = lexicon.content(lexicon.tokenize(texts)).to_lists()
    lemmas = [set(filter(None, lexicon.lemmas(some))) for some in words]
    hasher = FeatureHasher(DIMENSIONS, input_type="string", dtype=np.float32)
    return np.asarray(normalize(hasher.transform(lemmas)).toarray())
