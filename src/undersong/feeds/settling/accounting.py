"""Count where a feed's rows went."""

from collections.abc import Iterable

import numpy as np

from undersong.feeds.settling.fates import FATES, Outcome


def account_for(outcomes: Iterable[Outcome]) -> dict[str, int]:
    fates = np.sum([np.bincount(part.fates, minlength=len(FATES)) for part in outcomes], axis=0)
    counts = dict(zip(FATES, fates.tolist(), strict=True))
    read, posts = sum(counts.values()), counts.pop("post")
    return {"read": read} | counts | {"posts": posts}
