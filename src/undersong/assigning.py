"""Label files of posts with a workspace's published model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from undersong.config import Config
from undersong.feeds.export import check_output, export
from undersong.feeds.files import find_files
from undersong.feeds.reading import are_deleted, drop_repeats, read_feed
from undersong.labelling import storage
from undersong.text.clean import clean
from undersong.workspace.folder import Workspace

COLUMNS = ["id", "time", "text", "topic", "name", "confidence", "status", "author"]


def assign_files(inputs: Sequence[str], output: Path, config: Config) -> dict[str, Any]:
    """A row that cannot be read stays in the output, with no topic and the status "unreadable"."""
    workspace = Workspace(config.workspace)
    files = find_files(inputs).readable
    check_output(output, [*files, workspace.published, workspace.stages])
    labeller, _ = storage.load(workspace.published_result() / "model", config.model.device)
    rows = read_feed(files, config.feed).rows
    deleted = are_deleted(rows)
    posts = drop_repeats(rows[~deleted])
    unreadable = posts["problem"].notna()
    posts = posts.join(labeller.assign(clean(posts["text"].mask(unreadable))))
    posts["status"] = posts["status"].mask(unreadable, "unreadable")
    export(posts[COLUMNS], output)
    return {
        "output": str(output),
        "rows": {
            "read": len(rows),
            "deleted": int(deleted.sum()),
            "duplicates": int((~deleted).sum()) - len(posts),
            "posts": len(posts),
        },
        "statuses": posts["status"].value_counts().to_dict(),
    }
