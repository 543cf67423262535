"""One workspace through a week. Each test goes on from where the one before it stopped."""

import json
import sqlite3

import mlflow
import pandas as pd
import pytest
from command import assert_refused, summary_of
from webhook_server import webhook

from undersong import TopicModel
from undersong.datasets.synthetic import synthetic_feed
from undersong.store.result import Result

FEED = synthetic_feed(4200, days=7)
DAY = FEED.created_at.dt.day


class Job:
    def __init__(self, folder, undersong):
        self.undersong = undersong
        self.inbox, self.workspace = folder / "inbox", folder / "w"
        self.inbox.mkdir()
        for day in range(2, 9):  # each delivery repeats the day before
            FEED[DAY.between(day - 1, day)].to_csv(self.inbox / f"{day}.csv", index=False)

    def night(self, day, *options, **environment):
        where = [
            "--workspace",
            self.workspace,
            "--window",
            "3d",
            "--embeddings",
            "frozen",
            "--keep",
            2,
        ]
        done = self.undersong(
            "nightly",
            self.inbox,
            *where,
            "--date",
            f"2026-03-{day:02}",
            "--json",
            *options,
            **environment,
        )
        assert done.returncode in (0, 3), done.stderr
        return done.returncode, json.loads(done.stdout)

    def command(self, *arguments):
        return summary_of(*arguments, "--workspace", self.workspace, command=self.undersong)

    def table(self, name):
        return pd.read_parquet(self.workspace / f"current/{name}.parquet")

    def state(self):
        return Result(self.workspace / "current").state

    def kept(self):
        return sorted(folder.name for folder in (self.workspace / "published").iterdir())

    def topic_of(self, label):
        return int(self.table("assignments").query("label == @label").topic.mode()[0])

    @property
    def client(self):
        return mlflow.MlflowClient(f"sqlite:///{self.workspace}/mlflow.db")

    def champion(self):
        return self.client.get_model_version_by_alias("undersong", "champion")

    def assert_alias_agrees(self):
        served, published = (
            TopicModel.load(f"{self.champion().source[7:]}/artifacts/model"),
            self.table("assignments"),
        )
        assert served.predict(published.text).tolist() == published.topic.tolist()
        assert served.topics_.name.tolist() == self.table("topics").name.tolist()


@pytest.fixture(scope="module")
def job(tmp_path_factory, warm):
    return Job(tmp_path_factory.mktemp("nightly"), warm)


def test_a_backfill_keeps_ids_and_flags_the_story_that_starts(job):
    status, summary = job.night(5, "--since", "2026-03-04")
    assert (status, list(job.state().nights)) == (0, ["2026-03-04", "2026-03-05"])
    assert sorted(job.table("assignments").id) == FEED.id[DAY.between(3, 5)].tolist()
    assert summary["rows"]["read"] == summary["rows"]["posts"] + summary["rows"]["excluded"]
    assert summary["drift"]["id_retention"] > 0.95
    assert {"off_topic_share", "champion_off_topic_share"} <= summary["drift"].keys()
    signals = {signal["topic"]: signal["signal"] for signal in summary["signals"]}
    assert (signals[job.topic_of("festival")], signals[job.topic_of("flood")]) == ("new", "fading")
    assert job.table("trends").date.nunique() == 4
    query = "select data from artifact where flow_run_id = ? order by created"
    with sqlite3.connect(job.undersong.prefect_home / "prefect.db") as database:
        digests = database.execute(query, [summary["prefect_flow_run_id"]]).fetchall()
    assert len(digests) == 2
    assert f"(topic {job.topic_of('festival')})" in digests[1][0]
    job.assert_alias_agrees()


def test_the_same_date_again_changes_nothing_but_heals_the_alias(job):
    published, version = (job.workspace / "current").resolve(), job.champion().version
    job.client.set_registered_model_alias("undersong", "champion", "1")
    FEED[DAY == 5].to_parquet(job.inbox / "again.parquet")
    assert job.night(5)[0] == 0
    assert ((job.workspace / "current").resolve(), job.champion().version) == (published, version)


def test_edits_late_posts_and_deletions_show_the_next_night(job):
    buses, cycling, bins = map(job.topic_of, ("buses", "cycling", "bins"))
    job.command("topics", "rename", buses, "Getting around")
    job.command("topics", "merge", buses, cycling)
    job.command("topics", "mute", bins)
    assert_refused(
        job.undersong("topics", "rename", 999, "x", "--workspace", job.workspace), "no topic 999"
    )
    job.assert_alias_agrees()
    examples = set(job.table("topics").examples.explode())
    regretted = FEED[(DAY == 5) & FEED.text.isin(examples)]
    regretted[["id"]].assign(text="", deleted=True).to_csv(job.inbox / "deletions.csv", index=False)
    (job.inbox / "late.csv").write_text("id,time,text\nlate,2026-03-04 10:00,My bus was late\n")

    assert job.night(6)[0] == 0
    topics, assignments = (
        job.table("topics").set_index("topic"),
        job.table("assignments").set_index("id"),
    )
    assert (job.topic_of("buses"), job.topic_of("cycling"), assignments.topic["late"]) == (
        buses,
    ) * 3
    assert (topics.name[buses], topics.state[bins]) == ("Getting around", "muted")
    assert len(regretted) > 5
    assert not set(regretted.id) & set(assignments.index)
    assert set(topics.examples.explode()) <= set(assignments.text)


def test_a_collapsed_challenger_is_refused_and_the_champion_labels_the_day(job):
    version = job.champion().version
    with webhook() as (address, received):
        status, summary = job.night(7, "--topics", 2, UNDERSONG_WEBHOOK_URL=address)
    assert (status, summary["gate"]["verdict"]) == (3, "refused")
    assert "collapsed" in received[0]
    assert job.kept()[:-2] == [job.state().previous]  # the rollback target outlasts --keep
    assert job.table("assignments").time.max().day == 7
    assert job.champion().version == version
    job.assert_alias_agrees()
    files = [*job.workspace.rglob("*"), *job.undersong.prefect_home.iterdir()]
    assert not any(b"s3cret" in file.read_bytes() for file in files if file.is_file())


def test_rollback_restores_the_previous_model_with_todays_edits(job):
    before = job.table("assignments")
    assert job.night(8)[0] == 0
    blackout = job.topic_of("blackout")
    assert job.table("ledger").set_index("topic").state[blackout] == "new"
    job.command("topics", "rename", job.topic_of("rent"), "Housing")
    job.command("rollback")
    pd.testing.assert_frame_equal(job.table("assignments"), before)
    assert "Housing" in job.table("topics").name.tolist()
    assert job.table("ledger").set_index("topic").state[blackout] == "dormant"
    assert job.night(8)[0] == 3
    job.assert_alias_agrees()


def test_a_night_with_no_posts_keeps_the_model_and_old_results_are_pruned(job):
    version = job.champion().version
    status, summary = job.night(20)
    assert (status, summary["gate"]["reason"]) == (3, "There are no posts on 2026-03-20.")
    assert (summary["rows"]["posts"], job.champion().version) == (0, version)
    assert job.table("trends").date.max().day == 7
    assert len(job.kept()) == 2
    assert len(list(job.workspace.glob("stages/train-*"))) <= 1
    assert len(list(job.workspace.glob("mlartifacts/models/*"))) == 1
