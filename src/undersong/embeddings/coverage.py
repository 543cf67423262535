"""How much of a vocabulary a vector source knows."""

from typing import Any

import numpy as np

from undersong.core.corpus import Tokens

MISSING_WORDS_LISTED = 25


def measure_coverage(lemmas: Tokens, found: np.ndarray) -> dict[str, Any]:
    uses = np.bincount(lemmas.ids, minlength=len(found))
    commonest = np.argsort(-uses, kind="stable")
    missing = commonest[~found[commonest]][:MISSING_WORDS_LISTED]
    return {
        "types": float(found.mean()),
        "tokens": float(uses[found].sum() / uses.sum()),
        "missing": [{"word": lemmas.words[word], "uses": int(uses[word])} for word in missing],
    }
