"""Change what is published without training: analysts' edits, and rollback."""

from collections.abc import Callable
from dataclasses import replace
from operator import methodcaller

import pyarrow.compute as pc

from undersong.core.errors import InputError
from undersong.nightly.calendar import rolled_back
from undersong.nightly.publishing import mend_model, release
from undersong.nightly.tables import Tables
from undersong.store.result import Draft, Result, Summary
from undersong.store.workspace import Workspace
from undersong.text.clean import as_column
from undersong.topics.ledger import Ledger


def curate(workspace: Workspace, change: Callable[[Ledger], Ledger]) -> Summary:
    workspace.published_result()
    with workspace.changing():
        mend_model(workspace)
        draft = Result(workspace.published_result()).as_draft()
        # The served model answers with ids and names, so it is logged again.
        draft = replace(draft, ledger=change(draft.ledger)).noting(
            command="topics", mlflow_model_uri=None
        )
        return release(workspace, draft, Tables.of(draft))


def roll_back(workspace: Workspace) -> Summary:
    """Publish the previous model's last result again, with today's edits and deletions."""
    workspace.published_result()
    with workspace.changing():
        current = Result(workspace.published_result())
        previous = current.summary["previous"]
        if not previous or not (workspace.published / previous).exists():
            raise InputError("There is no earlier model to go back to.")
        draft = _without_deleted(Result(workspace.published / previous).as_draft(), current)
        ledger = current.ledger.restore(draft.ledger, current.summary["date"])
        if ledger.curation != draft.ledger.curation:
            draft = draft.noting(mlflow_model_uri=None)
        draft = replace(draft, ledger=ledger).noting(
            command="rollback", nights=rolled_back(current, draft)
        )
        return release(workspace, draft, Tables.of(draft))


def _without_deleted(draft: Draft, current: Result) -> Draft:
    ids = as_column(current.table("deleted")["id"])
    posts, rows = [], dict(draft.summary["rows"])
    for part in draft.posts:
        deleted = pc.is_in(part.read(["id"])["id"], ids).to_numpy()
        posts.append(part.then(methodcaller("filter", ~deleted)))
        for count in ("deleted", "excluded"):
            rows[count] += int(deleted.sum())
    files = draft.files | current.files(("deleted.parquet",))
    return replace(draft, posts=posts, files=files).noting(rows=rows)
