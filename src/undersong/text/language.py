"""Find the languages that a feed is written in."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from undersong.core.errors import require_choice

SAMPLE_SIZE = 3000
MIN_CONFIDENCE = 0.5
MIN_SHARE = 0.02
MIN_POSTS = 3
MAX_LANGUAGES = 8
"""simplemma holds this many dictionaries, and would load a ninth again for every word."""
# English jargon and terse titles pass for Latin, Nigerian Pidgin or no language at all.
FALSE_FRIENDS = {"la", "pcm", "zxx"}
# Short Mandarin texts pass for Wu or Cantonese.
SAME_WRITING = {"wuu": "zh", "yue": "zh"}


def find_languages(texts: Sequence[str], setting: str = "auto") -> dict[str, float]:
    """ISO 639-1 codes and their shares of shuffled `texts`, commonest first.

    Each language of a setting such as "de,en" counts in full.
    """
    if setting != "auto":
        codes = [code.strip().lower() for code in setting.split(",")]
        for code in codes:
            require_choice("language", code, sorted(_identifier().labels))
        return dict.fromkeys(codes, 1.0)
    guesses = [_identifier().classify(text[:500]) for text in texts[:SAMPLE_SIZE]]
    votes = Counter(
        SAME_WRITING.get(code, code)
        for code, confidence in guesses
        if confidence >= MIN_CONFIDENCE and code not in FALSE_FRIENDS
    )
    enough = max(MIN_POSTS, MIN_SHARE * len(guesses))
    commonest = votes.most_common(MAX_LANGUAGES)
    shares = {code: count / len(guesses) for code, count in commonest if count >= enough}
    return shares or {"en": 1.0}


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
