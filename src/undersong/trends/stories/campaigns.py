"""Which of a day's copied texts are stories: adverts, and networks that post in step."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from undersong.trends.stories.copies import Copied
from undersong.trends.stories.index import Index
from undersong.trends.stories.membership import belonging
from undersong.trends.stories.memory import Sighting, strongest

MAX_CAMPAIGNS = 10
MIN_SHARED_ACCOUNTS = 0.6
_POSTS = """
SELECT terms, wording FROM posts WHERE day = $day AND row IN (SELECT unnest($rows))
ORDER BY list_position($rows, row)
"""
_OTHERS = "SELECT terms, wording FROM posts ANTI JOIN copies USING (row) WHERE day = $day"


def sight_campaigns(
    index: Index, day: date, copied: Sequence[Copied], events: Sequence[Sighting]
) -> list[Sighting]:
    """The largest. Texts that the same accounts copied are one campaign."""
    networks: list[list[Copied]] = []
    for text in _apart_from(events, copied, index, day):
        home = next((texts for texts in networks if _same_accounts(text, texts[0])), None)
        if home:
            home.append(text)
        else:
            networks.append([text])
    return [
        Sighting(
            strongest(*(dict.fromkeys(it.template, 1 / rank) for rank, it in enumerate(texts, 1))),
            templates=[text.template for text in texts],
        )
        for texts in networks[:MAX_CAMPAIGNS]
    ]


def _apart_from(
    events: Sequence[Sighting], copied: Sequence[Copied], index: Index, day: date
) -> Sequence[Copied]:
    """A shared headline is a part of its event, if more posts tell of that in other words."""
    if not events or not copied:
        return copied
    sizes = np.zeros(len(events) + 1, np.int64)  # the last is for no event
    for posts in index.batches(_OTHERS, day=day):
        places = belonging(posts, events)
        sizes += np.bincount(places[places >= 0], minlength=len(sizes))
    places = belonging(index.query(_POSTS, day=day, rows=[text.row for text in copied]), events)
    return [text for text, at in zip(copied, places, strict=True) if text.accounts > sizes[at]]


def _same_accounts(first: Copied, second: Copied) -> bool:
    shared = len(set(first.some_accounts) & set(second.some_accounts))
    return shared >= MIN_SHARED_ACCOUNTS * min(len(first.some_accounts), len(second.some_accounts))
