import os
from contextlib import suppress
from itertools import count

import pandas as pd
import pytest
from feed_files import saved
from searching import files_with
from stored_job import STORED, StoredJob

from undersong import InputError
from undersong.settings.feed import FeedSettings
from undersong.store.deliveries import receive
from undersong.store.erasure import learn_deletions
from undersong.store.locking import changing
from undersong.store.workspace import Workspace


def erase(job, *files, is_night=False, **options):
    workspace, settings = Workspace(job.workspace), FeedSettings(**options)
    with changing(workspace):
        deliveries, _ = receive(workspace, [*files, job.feed], settings, None)
        if published := learn_deletions(workspace, deliveries, settings.deleted, is_night):
            published.carry_out()
    return pd.read_parquet(deliveries[-1].rows).text.tolist()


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


def test_an_erasure_takes_the_post_out_of_its_theme(tmp_path):
    job = StoredJob(tmp_path)
    text, deletion = regretted(job)
    erase(job, deletion)
    assert not files_with(job.workspace, text)
    assert all(map(job.themes, Workspace(job.workspace).result_folders()))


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


def test_a_wrong_column_of_deletions_is_not_remembered_and_makes_nothing_forgotten(tmp_path):
    job = StoredJob(tmp_path)
    erase(job, regretted(job)[1])
    pd.read_csv(job.feed, dtype=str).assign(likes=3).to_csv(job.feed, index=False)
    assert set(erase(job, deleted="likes")) == {"[deleted]"}
    assert erase(job).count("[deleted]") == 1


def test_a_deletion_waits_for_a_nights_post_that_comes_after_it(tmp_path):
    job = StoredJob(tmp_path)
    erase(job, saved(tmp_path, "id,deleted\n777,true\n", "gone.csv"), is_night=True)
    job.feed.write_text("id,time,text\n777,2026-03-05,A post that came late\n")
    assert erase(job) == ["A post that came late"]
    assert erase(job, is_night=True) == ["[deleted]"]


@pytest.mark.parametrize(
    "rows", ["{},2026-06-01,Another feed's own words,true", "{0},2026-06-01,Its own,\n{0},,,true"]
)
def test_another_feeds_deletion_leaves_a_post_with_the_same_id_alone(tmp_path, rows):
    job = StoredJob(tmp_path)
    post = pd.read_parquet(job.workspace / "current/assignments.parquet").iloc[1]
    job.feed.write_text("id,time,text,deleted\n" + rows.format(post.id) + "\n")
    erase(job)
    assert post.id in set(pd.read_parquet(job.workspace / "current/assignments.parquet").id)


def test_a_damaged_memory_of_deletions_is_named(tmp_path):
    job = StoredJob(tmp_path)
    (job.workspace / "tombstones.parquet").write_text("cut")
    with pytest.raises(InputError, match=r"tombstones\.parquet is damaged"):
        erase(job)
