"""Tell a platform's reposts, which have their original's text, from posts that were copied."""

import numpy as np
import pandas as pd


def find_reposts(posts: pd.DataFrame) -> np.ndarray:
    """A repost's `deleted_with` names its original: another post, or one that others name too."""
    links = posts[["id", "text", "author", "deleted_with"]].explode("deleted_with")
    links = links.dropna(subset="deleted_with")
    names_a_post = links["deleted_with"].isin(posts["id"]) & (links["deleted_with"] != links["id"])
    is_shared = links.groupby(["deleted_with", "text"])["author"].transform("nunique") > 1
    is_original = links["id"].isin(links["deleted_with"][names_a_post])
    return posts.index.isin(links.index[names_a_post | (is_shared & ~is_original)])
