"""Stories through nights, edits, deletions and the hours of a day."""

import json
from datetime import UTC, datetime

import pandas as pd
import pytest
from command import summary_of
from searching import files_with
from story_posts import ADVERT, FLOOD, START, VOLCANO, city, feed_of, news, written
from webhook_server import webhook

from undersong.store.result import Result

SPAM = f"{ADVERT} at the bus stop"
STRIKE = ["Dockers walk out at {}", "The strike at {} halts every crane", "Pickets block {}"]


class Job:
    def __init__(self, folder, undersong):
        self.undersong, self.inbox, self.workspace = undersong, folder / "inbox", folder / "w"
        self.inbox.mkdir()

    def deliver(self, name, posts):
        posts = posts.drop(columns="label").assign(id=[f"{name}-{n}" for n in range(len(posts))])
        posts.to_csv(self.inbox / f"{name}.csv", index=False)

    def night(self, date, *options, status=0, **environment):
        where = [self.inbox, "--workspace", self.workspace, "--window", "4d", "--date", date]
        done = self.undersong("nightly", *where, "--json", *options, **environment)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout)

    def command(self, *arguments):
        return summary_of(*arguments, "--workspace", self.workspace, command=self.undersong)

    @property
    def result(self):
        return Result((self.workspace / "current").resolve())

    def story(self, word):
        stories = self.result.table("stories")
        [found] = stories[stories["name"].str.contains(word)].itertuples()
        return found

    def assert_tables_agree(self, result=None):
        posts, stories, hours = map(
            (result or self.result).table, ("assignments", "stories", "story-hours")
        )
        sizes = posts["story"].value_counts().to_dict()
        assert stories.set_index("story")["posts"].to_dict() == sizes
        assert hours.groupby("story")["posts"].sum().to_dict() == sizes
        for story in stories.itertuples():
            own = posts[posts["story"] == story.story]
            assert set(story.examples) <= set(own["text"])
            topics = own["topic"][own["topic"] >= 0]
            assert story.topic == topics.mode()[0] if len(topics) else pd.isna(story.topic)


@pytest.fixture(scope="module")
def job(tmp_path_factory, warm):
    job = Job(tmp_path_factory.mktemp("stories"), warm)
    job.deliver("city", city(days=7))
    job.deliver("flood", feed_of(*(news(FLOOD, "Valdoria", 60, day) for day in (3, 4))))
    job.deliver("spam", written([SPAM] * 150, 3, "spam"))
    job.deliver("volcano", news(VOLCANO, "#MountOrrin", 30, 4))
    job.deliver("strike", news(STRIKE, "Kesh Harbour", 30, 6))
    return job


def test_a_night_leads_with_its_stories_and_copies_make_no_topic_rise(job):
    with webhook() as (address, received):
        summary = job.night("2026-03-05", UNDERSONG_WEBHOOK_URL=address)
    flood, spam = job.story("Valdoria"), job.story("(?i)crypto|wallet|giveaway")
    assert summary["stories"][0]["story"] == flood.story
    _, first, *others = received[0].splitlines()
    assert first.startswith(f"New story: {flood.name} (story {flood.story})")
    assert f"Copies: {spam.name} (story {spam.story}), 150 posts by 150 accounts." in others
    assert len(spam.name.split()) <= 3
    assert {tuple(signal["stories"]) for signal in summary["signals"]} == {(flood.story,)}
    assert f"Driven by “{flood.name}”." in received[0]
    job.assert_tables_agree()
    quoteless = (job.result.folder / "report-without-quotes.html").read_text()
    assert flood.name in quoteless
    for text in (SPAM, *flood.examples):
        assert text not in quoteless + json.dumps(summary)
        assert not files_with(job.workspace / "mlartifacts", text)
        assert not files_with(job.undersong.prefect_home, text)


def test_ids_last_over_a_refused_night_a_repeated_date_and_a_mistyped_one(job):
    flood = job.story("Valdoria").story
    refused = job.night("2026-03-06", "--topics", 2, status=3)
    ids = {story["story"]: story["state"] for story in refused["stories"]}
    assert ids == {flood: "steady", job.story("Orrin").story: "new"}  # the advert has ended
    job.assert_tables_agree()
    assert job.night("2026-04-06", status=3)["stories"] == []
    assert {story["story"] for story in job.night("2026-03-06")["stories"]} == set(ids)


def test_merges_and_rollback_keep_the_tables_right_and_no_id_is_used_again(job):
    used, flood = set(job.result.table("stories")["story"]), job.story("Valdoria")
    other = next(topic for topic in job.result.table("topics")["topic"] if topic != flood.topic)
    job.command("topics", "merge", other, flood.topic)
    assert job.command("topics", "rename", other, "Water")
    assert job.story("Valdoria").topic == other
    job.assert_tables_agree()
    job.command("rollback")
    job.command("topics", "unmute", other)
    job.assert_tables_agree()
    job.night("2026-03-08")

    assert job.story("Kesh").story > max(used)


def test_deleted_posts_leave_the_stories_of_every_result(job):
    quote, spam = job.story("Valdoria").examples[0], job.story("(?i)crypto|wallet|giveaway")
    posts = job.result.table("assignments")
    gone = posts[posts["text"].isin([quote, SPAM])]
    gone[["id"]].assign(text="", deleted=True).to_csv(job.inbox / "gone.csv", index=False)
    job.night("2026-03-08")
    assert not files_with(job.workspace, quote) + files_with(job.workspace, SPAM)
    assert not files_with(job.workspace / "published", spam.name)
    results = list(map(Result, (job.workspace / "published").iterdir()))
    assert len(results) > 4
    for result in results:
        job.assert_tables_agree(result)


def test_a_model_that_needs_no_download_finds_stories_without_one(tmp_path, warm):
    job = Job(tmp_path, warm)
    job.deliver("posts", feed_of(city(), news(FLOOD, "Valdoria", 60, 3)))
    no_encoder = ["--model", "kmeans-tfidf", "--topics", 12, "--encoder", tmp_path / "none"]
    first, again = (job.command("run", job.inbox, *no_encoder) for _ in range(2))
    assert ["Valdoria" in story["name"] for story in first["stories"]] == [True]
    assert (again["stories"], again["stages"]["stories"]["reused"]) == (first["stories"], True)


def test_today_is_followed_by_the_hour_and_its_night_still_runs(tmp_path, warm):
    now = datetime.now(UTC)
    ahead = (14 - now.hour + 11) % 24 - 11  # a zone in which it is early afternoon
    zone = f"Etc/GMT{-ahead:+}"
    midnight = pd.Timestamp(now).tz_convert(zone).normalize()
    today, eve, before = (str((midnight - pd.Timedelta(days=n)).date()) for n in range(3))
    posts = feed_of(
        city(days=5, posts=600),
        news(FLOOD, "Valdoria", 70, 4, hours=(1, 12)),
        news(VOLCANO, "#MountOrrin", 30, 4, hours=(7, 12)),
    )
    posts["time"] += midnight - pd.Timedelta(days=4) - START
    hour = (posts["time"] - midnight) / pd.Timedelta(hours=1)
    job, options = Job(tmp_path, warm), ["--timezone", zone, "--keep", 2]
    job.deliver("past", posts[hour < 0])
    job.night(eve, "--since", before, *options)
    nights, night = sorted((job.workspace / "published").iterdir()), job.result

    with webhook() as (address, received):
        assert job.night("today", *options, UNDERSONG_WEBHOOK_URL=address)["date"] == eve
        for start, end in ((0, 6), (6, 7), (7, 12)):
            job.deliver(f"until-{end}", posts[hour.between(start, end, "left")])
            summary = job.night("today", *options, UNDERSONG_WEBHOOK_URL=address)
            assert (summary["date"], summary["feed_change"]) == (today, False)
            assert "fading" not in [signal["signal"] for signal in summary["signals"]]
            assert "train" not in summary["stages"]
            assert summary["mlflow_model_uri"] == night.summary.release.mlflow_model_uri
        latest = job.result
        job.night("today", *options, UNDERSONG_WEBHOOK_URL=address)
    ids = [job.story(name).story for name in ("Valdoria", "Orrin")]
    assert ["".join(received).count(f"(story {story})") for story in ids] == [1, 1]
    assert sorted((job.workspace / "published").iterdir()) == [*nights, latest.folder]
    assert job.result.state.rollback_target == night.state.rollback_target
    assert today not in job.result.state.nights

    summary = job.night(today, *options)
    assert (summary["until"], job.result.state.is_good(today)) == (None, True)
    assert {story["story"] for story in summary["stories"]} == set(ids)
    assert job.command("rollback")["date"] == eve
