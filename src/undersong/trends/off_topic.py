"""How much of a day fits no topic, beside the days before it."""

import pandas as pd

from undersong.core.topics import OFF_TOPIC


def off_topic_shares(counts: pd.DataFrame, day: str) -> dict[str, float | None]:
    """As figures of drift. None where there are no posts."""

    def share(cells: pd.DataFrame) -> float | None:
        off_topic = cells["posts"][cells["status"] == OFF_TOPIC].sum()
        return float(off_topic / cells["posts"].sum()) if len(cells) else None

    return {
        "off_topic_share": share(counts[counts["day"] == pd.Timestamp(day)]),
        "earlier_off_topic_share": share(counts[counts["day"] < pd.Timestamp(day)]),
    }
