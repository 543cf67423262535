"""Name a story with its posts' own phrases and hashtags, and pick the posts that show it best."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
import regex

from undersong.trends.stories.spelling import Spelled
from undersong.trends.stories.terms import mix

KEYWORDS, PHRASES_IN_NAME, EXAMPLES = 8, 3, 5
MAX_PHRASE_WORDS = 3
WORDS_IN_NAME, CHARACTERS_IN_NAME = 6, 60
"""A name goes where no post may: to MLflow, Prefect and the webhook."""
WORTH_OF_LENGTH = 0.7
"""So "Hurricane Matthew" beats "Hurricane" if three in five of its uses are the whole phrase."""
MIN_WORTH_IN_NAME = 0.3
MIN_WEIGHT = 0.1
MAX_CHARACTERS = 400
MAX_SHARED_WORDS = 0.5
_JOINT = regex.compile(r"(?:'s)?[ -]?| \p{L}{1,3} (?:a |the )?")

Phrase = tuple[int, ...]
Weights = Mapping[int, float]


def name_story(posts: Sequence[Spelled], weights: Weights, phrases: int) -> tuple[str, list[str]]:
    """Its name and its keywords. `weights` says how much each term is the story's own."""
    forms: defaultdict[Phrase, Counter[str]] = defaultdict(Counter)
    for post in posts:
        for phrase, written in dict(_phrases(post)).items():
            forms[phrase][written] += 1
    worth = {
        phrase: uses.total()
        * _weight(phrase, weights) ** 2
        * (1 + WORTH_OF_LENGTH * (len(phrase) - 1))
        for phrase, uses in forms.items()
        if uses.total() >= min(2, len(posts))
    }
    chosen: dict[str, float] = {}
    used: set[int] = set()
    for phrase in sorted(worth, key=lambda phrase: -worth[phrase]):
        written = forms[phrase].most_common(1)[0][0]
        if used.isdisjoint(phrase) and not any(_repeats(written, other) for other in chosen):
            chosen[written] = worth[phrase]
            used.update(phrase)
        if len(chosen) == KEYWORDS:
            break
    best = max(chosen.values(), default=0)
    name = [written for written, value in chosen.items() if value >= MIN_WORTH_IN_NAME * best]
    if len(name) == 1 and name[0].isalpha() and name[0] == name[0].lower():
        name = list(chosen)  # a lone word such as "apology" says too little
    names = [", ".join(name[:count]) for count in range(phrases, 0, -1)]
    return next(filter(_is_short, names), _shortened(names[-1])), list(chosen)


def unnamed(story: int) -> str:
    return f"Story {story}"


def best_examples(texts: Sequence[str], posts: Sequence[Spelled]) -> list[str]:
    """The posts that say most of what the others say, and differ from each other."""
    words = [{word.term for word in post.words} for post in posts]
    uses = Counter(term for some in words for term in some)
    typical = [
        np.log([uses[term] for term in some]).sum() / np.sqrt(len(some) + 1) for some in words
    ]
    chosen: dict[str, set[int]] = {}
    for at in np.argsort(-np.round(typical, 6), kind="stable"):
        text, own = texts[at], words[at]
        if all(len(own & other) < MAX_SHARED_WORDS * len(own | other) for other in chosen.values()):
            chosen[text if len(text) <= MAX_CHARACTERS else text[:MAX_CHARACTERS] + "…"] = own
        if len(chosen) == EXAMPLES:
            break
    return list(chosen)


def _is_short(name: str) -> bool:
    return name == _shortened(name)


def _shortened(name: str) -> str:
    return " ".join(name.split()[:WORDS_IN_NAME])[:CHARACTERS_IN_NAME]


def _phrases(post: Spelled) -> Iterator[tuple[Phrase, str]]:
    """Each hashtag, and each run of words with no punctuation inside, as written."""
    yield from (((term,), written) for term, written in post.hashtags.items())
    for at, first in enumerate(post.words):
        yield (first.term,), post.prose[first.start : first.end]
        phrase: Phrase = (first.term,)
        for word, following in pairwise(post.words[at : at + MAX_PHRASE_WORDS]):
            if not _JOINT.fullmatch(post.prose, word.end, following.start):
                break
            phrase += (following.term,)
            yield phrase, post.prose[first.start : following.end]


def _weight(phrase: Phrase, weights: Weights) -> float:
    pairs = mix(np.array(phrase[:-1]), np.array(phrase[1:])).tolist() if phrase[1:] else []
    return max(weights.get(term, MIN_WEIGHT) for term in (*phrase, *pairs))


def _repeats(first: str, second: str) -> bool:
    """As "#HurricaneMatthew" repeats "Matthew"."""
    short, long = sorted((regex.sub(r"\W", "", text).lower() for text in (first, second)), key=len)
    return short in long and (len(short) > 3 or short == long)
