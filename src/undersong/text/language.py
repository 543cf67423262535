"""Find the languages that a feed is written in."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from undersong.core.errors import require_choice

SAMPLE_SIZE = 1000
MIN_CONFIDENCE = 0.5
MIN_SHARE = 0.05
MIN_POSTS = 3
# English jargon and terse titles pass for Latin, Nigerian Pidgin or no language at all.
FALSE_FRIENDS = {"la", "pcm", "zxx"}


def find_languages(texts: Sequence[str], setting: str = "auto") -> list[str]:
    """ISO 639-1 codes, commonest first, from shuffled `texts` or a setting such as "de,en"."""
    if setting != "auto":
        codes = [code.strip().lower() for code in setting.split(",")]
        for code in codes:
            require_choice("language", code, sorted(_identifier().labels))
        return codes
    guesses = [_identifier().classify(text[:500]) for text in texts[:SAMPLE_SIZE]]
    votes = Counter(
        code
        for code, confidence in guesses
        if confidence >= MIN_CONFIDENCE and code not in FALSE_FRIENDS
    )
    enough = max(MIN_POSTS, MIN_SHARE * len(guesses))
    return [code for code, count in votes.most_common() if count >= enough] or ["en"]


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
