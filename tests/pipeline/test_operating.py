"""What a workspace promises under the defaults: deletions, its independence, and a way back."""

import json
import shutil
import subprocess
import sys
from datetime import date

import mlflow
import pandas as pd
import pytest
from command import NO_ENCODER, assert_refused
from searching import files_with
from webhook_server import webhook

from undersong.datasets.synthetic import synthetic_feed

FEED = synthetic_feed(700, days=7, stories=False).drop(columns="label")
SECRET = "landlord raised the rent and moved a goat into the hallway"
OTHER_SUBJECTS = ["comet orbit nebula telescope eclipse", "violin chord melody chorus piano"]
PREDICT = """
import sys, mlflow
model = mlflow.pyfunc.load_model(f"{sys.argv[1]}/current/mlflow-model")
print(model.predict(["My rent"]).status[0])
"""


class Team:
    def __init__(self, folder, undersong):
        self.inbox, self.workspace, self.undersong = folder / "inbox", folder / "w", undersong
        self.inbox.mkdir()
        for day, posts in FEED.groupby(FEED.created_at.dt.day):
            posts.to_csv(self.inbox / f"{day}.csv", index=False)

    def do(self, *arguments, status=0, **environment):
        done = self.undersong(*arguments, "--workspace", self.workspace, **environment)
        assert done.returncode == status, done.stderr
        return done

    def night(self, day, *options, month=3, **more):
        settings = ["--window", "3d", "--topics", 6, *NO_ENCODER, *options]
        return self.do("nightly", self.inbox, "--date", date(2026, month, day), *settings, **more)

    def deliver(self, name, *records):
        (self.inbox / name).write_text("".join(json.dumps(record) + "\n" for record in records))

    def table(self, name):
        return pd.read_parquet(self.workspace / f"current/{name}.parquet")

    @property
    def summary(self):
        return json.loads((self.workspace / "current/summary.json").read_text())

    def assert_whole(self):
        for result in (self.workspace / "published").iterdir():
            rows = json.loads((result / "summary.json").read_text())["rows"]
            assert rows["posts"] == len(pd.read_parquet(result / "assignments.parquet"))
            assert rows["assigned"] == pd.read_parquet(result / "topics.parquet").posts.sum()
            kinds = ("posts", "quarantined", "duplicates", "deleted", "skipped", "outside_window")
            assert rows["read"] == sum(rows[kind] for kind in kinds)


@pytest.fixture
def team(tmp_path, warm):
    return Team(tmp_path, warm)


def tweet(id, text, day, **more):
    time = f"Mon Mar 0{day} 10:00:00 +0000 2026"
    return {"id_str": id, "full_text": text, "created_at": time, "user": {"id_str": id}} | more


def test_a_deleted_post_is_nowhere_and_nothing_brings_it_back(team):
    original = tweet("1", f"My {SECRET}", 2)
    team.deliver("x.jsonl", original, tweet("2", "RT @a: My land…", 2, retweeted_status=original))
    (team.inbox / "typed.csv").write_text(
        f"id,created_at,author,text\n3,2026-03-04,b,RT @a: My {SECRET}\n"
        f"4,2026-03-04,c,fine\n1,2026-03-04,a,My {SECRET},cut\n"
    )
    team.night(4, "--since", "2026-03-03")
    assert len(files_with(team.workspace / "published", SECRET)) >= 4
    some = FEED.text[FEED.created_at.dt.day == 3].str[:30]
    assert not [text for text in some[:20] if files_with(team.workspace / "mlartifacts", text)]

    team.deliver("deletes.jsonl", {"delete": {"status": {"id_str": "1"}}})
    team.night(5)
    assert files_with(team.workspace, SECRET) == []
    assert {"1", "2", "3"} <= set(team.table("deleted").id)
    team.do("rollback")
    assert (team.summary["date"], "4" in set(team.table("assignments").id)) == ("2026-03-04", True)
    (team.inbox / "deletes.jsonl").unlink()
    team.deliver("again.jsonl", original, tweet("5", "RT", 4, retweeted_status=original))
    team.night(4, "--seed", 1)
    assert files_with(team.workspace, SECRET) == []
    team.assert_whole()


def test_a_night_that_fails_still_honours_its_deletions_and_tells_the_webhook(team):
    (team.inbox / "a.csv").write_text(f"id,created_at,author,text\n1,2026-03-03,a,{SECRET}\n")
    (team.inbox / "README.txt").write_text("Deliveries land here at two.")
    team.night(4)
    (team.inbox / "gone.csv").write_text("id,deleted\n1,true\n")
    renamed = pd.read_csv(team.inbox / "5.csv").rename(columns={"text": "verbatim"})
    renamed.assign(title="Daily export").to_csv(team.inbox / "5.csv", index=False)
    with webhook() as (address, received):
        assert_refused(team.night(5, status=2, UNDERSONG_WEBHOOK_URL=address), "5.csv", "'title'")
        team.night(5, "--colour", status=2, UNDERSONG_WEBHOOK_URL=address)
    assert [("5.csv" in text, "--colour" in text) for text in received] == [(1, 0), (0, 1)]
    assert files_with(team.workspace, SECRET) == []
    assert 'class="quotes"' in (team.workspace / "current/report.html").read_text()
    team.assert_whole()
    assert "'verbatim'" in team.do("inspect", team.inbox).stdout.split("differently")[1]
    team.night(5, "--text", "verbatim,text")


def test_a_file_that_cannot_be_read_does_not_hold_up_a_deletion(team):
    (team.inbox / "a.csv").write_text(f"id,created_at,author,text\n1,2026-03-03,a,{SECRET}\n")
    team.night(4)
    (team.inbox / "gone.csv").write_text("id,deleted\n1,true\n")
    (team.inbox / "cut.parquet").write_text("PAR1")
    assert_refused(team.night(5, status=2), "cut.parquet")
    assert files_with(team.workspace, SECRET) == []


def test_deletions_reach_the_platforms_posts_of_an_upgraded_workspace(team):
    def status(id, text, **more):
        where = {"id": id, "uri": f"https://a.example/s/{id}", "visibility": "public"}
        return where | {"content": text, "created_at": f"2026-03-02T10:00:0{id}Z"} | more

    kept = status("2", "A post that people liked enough to pass it on")
    boosts = [status(id, "", reblog=kept) for id in "34"]
    team.deliver("toots.jsonl", status("1", SECRET), kept, *boosts)
    team.night(4)
    as_format_1(team.workspace)
    team.deliver("gone.jsonl", *({"event": "delete", "payload": id} for id in "13"))
    team.night(5)
    assert files_with(team.workspace, SECRET) == []
    team.do("rollback")
    assert [id[-1] for id in team.table("assignments").id if "example" in id] == ["2", "4"]


def as_format_1(workspace):
    """Without what format 2 has added."""
    (workspace / "undersong-workspace.json").write_text('{"format_version": 1}')
    shutil.rmtree(workspace / "deliveries")
    for name in ("state.json", "links.parquet", "counts.parquet", "reported.parquet"):
        (workspace / "current" / name).unlink()


def test_prefect_keeps_only_the_message_of_a_failure(team):
    (team.inbox / "odd.csv").write_text(f"when_x,words_x\n2026-03-03,{SECRET}\n")
    assert SECRET[:30] in team.night(4, status=2).stderr
    stored = [file.read_text() for file in (team.undersong.prefect_home / "storage").iterdir()]
    assert any("odd.csv" in text for text in stored)
    assert files_with(team.undersong.prefect_home, SECRET[:30]) == []


def test_a_mistyped_date_and_a_rollback_close_nothing(team):
    team.night(4, "--since", "2026-03-03")
    team.night(5, month=4, status=3)
    team.do("rollback")
    assert (team.summary["date"], team.summary["gate"]["verdict"]) == ("2026-03-04", "accepted")
    team.night(9, status=3)
    with webhook(404) as (address, received):
        team.night(5, UNDERSONG_WEBHOOK_URL=address, status=0)
        team.night(5, UNDERSONG_WEBHOOK_URL=address)
        team.night(5, UNDERSONG_WEBHOOK_URL=address)
    assert [text[:21] for text in received] == ["Undersong, 2026-03-05"] * 2
    assert str(team.table("trends").date.max()) == "2026-03-05"
    team.do("rollback")
    assert team.summary["date"] == "2026-03-04"
    assert "rolled back" in team.night(5, status=3).stdout
    team.night(5, "--force")
    team.night(2, month=2, status=3)
    assert team.summary["date"] == "2026-03-05"


@pytest.mark.parametrize("keeps_links", [True, False, None])
def test_a_workspace_is_whole_wherever_it_is(team, tmp_path, keeps_links):
    team.night(3)
    old, team.workspace = team.workspace, tmp_path / "new place"
    if keeps_links is None:
        shutil.unpack_archive(shutil.make_archive(old, "zip", old), team.workspace)
        old.with_suffix(".zip").unlink()
        team.do("topics", "list")
    else:
        shutil.copytree(old, team.workspace, symlinks=keeps_links)
    shutil.rmtree(old)
    served = subprocess.check_output([sys.executable, "-c", PREDICT, team.workspace], text=True)
    assert served.strip() == "assigned"
    team.night(4, cwd=tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["inbox", "new place"]
    client = mlflow.MlflowClient(*[f"sqlite:///{team.workspace}/mlflow.db"] * 2)
    team.do("rollback")
    champion = client.get_model_version_by_alias("undersong", "champion")
    assert (str(champion.version), team.workspace.as_uri() in champion.source) == ("1", True)
    assert "report.html" in [file.path for file in client.list_artifacts(champion.run_id)]


def test_the_demo_touches_nothing_of_a_teams(team, tmp_path):
    store, registry = (f"sqlite:///{tmp_path}/{name}.db" for name in ("team", "registry"))
    demo = ["demo", "--posts", 400, "--days", 2, *NO_ENCODER]
    with webhook() as (address, received):
        theirs = {"MLFLOW_TRACKING_URI": store, "MLFLOW_REGISTRY_URI": registry}
        team.do(*demo, UNDERSONG_WEBHOOK_URL=address, **theirs)
        team.do("topics", "rename", 0, "Ours", **theirs)
    assert (received, list(tmp_path.glob("*.db"))) == ([], [])
    team.workspace = tmp_path / "real"
    team.night(3, MLFLOW_REGISTRY_URI=registry)
    assert mlflow.MlflowClient(registry, registry).get_model_version_by_alias(
        "undersong", "champion"
    )
    assert_refused(team.do(*demo, status=2), "its own")


def test_one_feeds_history_stays_out_of_anothers_result(team, tmp_path):
    words = [pd.Series(subject.split()) for subject in OTHER_SUBJECTS]
    texts = [" ".join(words[n % 2].sample(4, random_state=n)) for n in range(90)]
    times = [f"2026-06-0{n % 2 + 1}" for n in range(89)] + ["2062-06-02"]
    pd.DataFrame({"text": texts, "time": times}).to_csv(tmp_path / "other.csv", index=False)
    team.night(4)
    team.do("topics", "rename", 0, "Ours")
    team.do("run", tmp_path / "other.csv", "--topics", 2, "--model", "lda", "--encoder", "absent")
    assert (team.summary["date"], team.table("trends").posts.sum()) == ("2026-06-02", 89)
    assert len(team.table("ledger")) == 2
    assert "Ours" not in (team.workspace / "current/report.html").read_text()
    team.night(6, "--force")
    assert [day.day for day in team.table("trends").date.unique()] == [2, 3, 4, 5, 6]


def test_assign_applies_the_contracts_that_it_is_given(team, tmp_path):
    team.night(3)
    short = {"column": "text", "max_value": 5}
    rule = {"type": "expect_column_value_lengths_to_be_between", "kwargs": short}
    (tmp_path / "posts.json").write_text(json.dumps({"expectations": [rule]}))
    assign = ["assign", team.inbox, "--output", tmp_path / "out.csv", "--contracts"]
    assert_refused(team.do(*assign, tmp_path, status=2), "contract is broken")
    assert_refused(team.do(*assign, tmp_path / "absent", status=2), "no folder of contracts")
