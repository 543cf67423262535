"""A nightly job that goes on from the stored workspace of format 1."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from uuid import uuid4

import pandas as pd
import psutil
from command import COMMAND, NO_ENCODER, all_ended, wait_for

from undersong import TopicModel
from undersong.datasets.synthetic import synthetic_feed

STORED = Path(__file__).with_name("stored") / "format-1"
ANALYSTS_NAME = "Named by an analyst"


class StoredJob:
    def __init__(self, folder):
        self.folder, self.workspace, self.feed = folder, folder / "w", folder / "feed.csv"
        old, new = synthetic_feed(400, days=4), synthetic_feed(100, days=1, seed=1, stories=False)
        new["created_at"] += pd.Timedelta(days=4)
        pd.concat([old, new]).to_csv(self.feed, index=False)
        self.restore(STORED)

    def restore(self, source):
        shutil.rmtree(self.workspace, ignore_errors=True)
        shutil.copytree(source, self.workspace, symlinks=True)

    def command(self, name, day=6):
        night = ["--window", "3d", "--date", f"2026-03-{day:02}"] if name == "nightly" else []
        options = ["--workspace", self.workspace, "--topics", 6, "--partition", 200, *NO_ENCODER]
        return list(map(str, [COMMAND, name, self.feed, *options, *night]))

    @contextmanager
    def started(self, command, **environment):
        """Afterwards the command has ended without a traceback, and so has all that it started."""
        mark = uuid4().hex
        environment = os.environ | environment | {"TEST_RUN": mark}
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        # A shell's background job, which this may be, hands down a deaf ear to Ctrl-C.
        listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        with psutil.Popen(command, env=environment, preexec_fn=listen, **pipes) as run:
            run.wait_for_line = lambda start: next(ln for ln in run.stderr if ln.startswith(start))
            try:
                yield run
            except BaseException:
                run.kill()
                raise
            run.said = run.stderr.read()
        assert "Traceback" not in run.said, run.said
        marked = [
            process
            for process in psutil.process_iter(["environ"])
            if (process.info["environ"] or {}).get("TEST_RUN") == mark
        ]
        wait_for(lambda: all_ended(marked), 10)

    def finish(self, command, **environment):
        with self.started(command, **environment) as run:
            pass
        return run

    def themes(self, result=None):
        """Each topic's, in a result whose tables must agree on them."""
        result = result or self.workspace / "current"
        posts, topics, themes = (
            pd.read_parquet(result / f"{name}.parquet")
            for name in ("assignments", "topics", "themes")
        )
        theme_of = dict(zip(topics.topic, topics.theme, strict=True))
        assert list(posts.theme) == list(posts.topic.map(theme_of | {-1: -1}))
        assert list(themes.theme) == sorted(set(topics.theme))
        assert list(themes.posts) == [(posts.theme == theme).sum() for theme in themes.theme]
        assert json.loads((result / "summary.json").read_text())["themes"] == len(themes)
        return theme_of

    def labels(self):
        """Of the published result, which must be whole."""
        result = (self.workspace / "current").resolve()
        summary = json.loads((result / "summary.json").read_text())
        posts, topics, ledger, trends = (
            pd.read_parquet(result / f"{name}.parquet")
            for name in ("assignments", "topics", "ledger", "trends")
        )
        assert len(posts) == summary["rows"]["posts"]
        assert topics.posts.sum() == summary["rows"]["assigned"] <= trends.posts.sum()
        labels = TopicModel.load(result / "model").assign(posts.text)
        assert list(labels.topic) == list(posts.topic)
        if (result / "themes.parquet").exists():
            assert list(labels.theme) == list(posts.theme)
        assert (result / "report.html").read_text().rstrip().endswith("</html>")
        assert (ledger.name[0], ledger.shown_as[2], ledger.muted[3]) == (ANALYSTS_NAME, 1, True)
        return dict(zip(posts.id, posts.topic, strict=True)), list(ledger.topic)
