import os
from contextlib import suppress
from itertools import count

import pandas as pd
from searching import files_with
from stored_job import STORED, StoredJob

from undersong.settings.feed import FeedSettings
from undersong.store.deliveries import receive
from undersong.store.erasure import learn_deletions
from undersong.store.locking import changing
from undersong.store.workspace import Workspace


def erase(job, *files, **options):
    workspace, settings = Workspace(job.workspace), FeedSettings(**options)
    with changing(workspace):
        deliveries = receive(workspace, [job.feed, *files], settings, None)
        if published := learn_deletions(workspace, deliveries, settings):
            published.carry_out()
    return pd.read_parquet(deliveries[0].rows).text.tolist()


def regretted(job):
    """A post that both results hold, and a file that deletes it."""
    posts = pd.read_parquet(min(STORED.glob("published/*")) / "assignments.parquet")
    alone = (
        post
        for post in posts[1:].itertuples()
        if posts.text.str.contains(post.text[-30:], regex=False).sum() == 1
    )
    post = next(post for post in alone if post.topic >= 0)
    (job.folder / "gone.csv").write_text(f"id,deleted\n{post.id},true\n")
    return post.text, job.folder / "gone.csv"


def test_an_erasure_that_is_killed_at_any_step_loses_nothing_else_and_is_finished(
    tmp_path, monkeypatch
):
    job = StoredJob(tmp_path)
    text, deletion = regretted(job)
    erase(job)
    assert len(files_with(job.workspace, text)) >= 3
    job.workspace.rename(tmp_path / "before")
    originals = {name: getattr(os, name) for name in ("rename", "replace")}
    for last in count():
        job.restore(tmp_path / "before")
        steps = count()
        with monkeypatch.context() as patched, suppress(SystemExit):
            for name, move in originals.items():

                def dying(*paths, move=move, steps=steps, last=last):
                    return move(*paths) if next(steps) < last else exit()

                patched.setattr(os, name, dying)
            erase(job, deletion)
            break
        erase(job, deletion)
        assert files_with(job.workspace, text) == []
        assert len(list(job.workspace.glob("published/*"))) == 2
        assert len(pd.read_parquet(job.workspace / "current/assignments.parquet")) == 283
    assert last > 10


def test_a_wrong_column_of_deletions_is_not_remembered(tmp_path):
    job = StoredJob(tmp_path)
    pd.read_csv(job.feed, dtype=str).assign(likes=3).to_csv(job.feed, index=False)
    assert set(erase(job, deleted="likes")) == {"[deleted]"}
    assert "[deleted]" not in erase(job)
