from pathlib import Path

import pandas as pd

from undersong.labelling import storage
from undersong.labelling.examples import choose_examples
from undersong.monitoring.trends import daily_counts
from undersong.tasks.stage import stage
from undersong.workspace.stages import Notes, Stage

ASSIGNMENT_COLUMNS = ["id", "time", "text", "topic", "confidence", "status", "author", "label"]


@stage
def describe(
    out: Path, cleaned: Stage, trained: Stage, timezone: str, contracts: dict[str, Path]
) -> Notes:
    """Make the tables that analysts read, and validate them before anything is published."""
    from undersong.contracts.checking import check, require

    labeller, counts = storage.load(trained / "model")
    posts = pd.read_parquet(cleaned / "posts.parquet").join(
        pd.read_parquet(trained / "assigned.parquet")
    )
    examples = choose_examples(posts)
    topics = labeller.topic_table(counts)
    topics["share"] = topics["posts"] / len(posts)
    topics["state"] = "new"
    topics["examples"] = [examples.get(topic, []) for topic in topics["topic"]]
    assignments = posts[ASSIGNMENT_COLUMNS]
    results = require(
        check(assignments, contracts["assignments"]) + check(topics, contracts["topics"])
    )
    assignments.to_parquet(out / "assignments.parquet", index=False)
    topics.to_parquet(out / "topics.parquet", index=False)
    daily_counts(posts, topics["topic"].tolist(), timezone).to_parquet(
        out / "trends.parquet", index=False
    )
    return {"statuses": posts["status"].value_counts().to_dict(), "contracts": results}
