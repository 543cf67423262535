"""Posts and authors per topic and calendar day."""

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa


def daily_counts(posts: pd.DataFrame, topics: Sequence[int], zone: str) -> pd.DataFrame:
    """A row for every topic on each day that has posts: a missing day is no data, not zero."""
    dated = posts.dropna(subset="time")
    days = dated["time"].dt.tz_convert(zone).dt.tz_localize(None).dt.normalize().rename("date")
    totals = days.value_counts().sort_index()
    counts = dated.groupby([days, "topic"]).agg(posts=("id", "size"), authors=("author", "nunique"))
    grid = pd.MultiIndex.from_product([totals.index, topics], names=["date", "topic"])
    table = counts.reindex(grid, fill_value=0).reset_index()
    return table.assign(
        date=table["date"].astype(pd.ArrowDtype(pa.date32())),
        authors=table["authors"]
        .astype("Int64")
        .where(pd.Series(dated["author"].notna().any(), table.index)),
        share=table["posts"] / totals.reindex(table["date"]).to_numpy(),
        signal=pd.Series(index=table.index, dtype="str"),
    )
