"""Run the examples of the README and the docs in the working folder, on a small synthetic feed.

They share one process, so that the libraries, the encoder and Prefect start once.
"""

import gc
import os
import re
import shlex
from datetime import UTC, datetime
from pathlib import Path

from undersong.cli.arguments import build_parser
from undersong.cli.main import main
from undersong.cli.servers.orchestrator import orchestrator
from undersong.datasets.synthetic import synthetic_feed

ROOT = Path(__file__).parents[1]
# These serve until stopped, or need a network or a cluster. Their own tests provide for that.
ONLY_PARSED = re.compile(r" (ui|schedule|fetch|--dask)\b|://|undersong-data")


def write_inputs():
    feed = synthetic_feed(450, days=3)
    today = datetime.now(UTC).date()  # a night does yesterday, and midnight may pass meanwhile
    recent = feed.assign(created_at=feed.created_at + (today - feed.created_at.max().date()))
    for folder in ("deliveries", "exports", "more"):
        Path(folder).mkdir()
    for name in ("posts.csv", "today.csv", "deliveries/march.csv", "exports/posts.csv"):
        feed.to_csv(name, index=False)
    recent.assign(id=recent.id + "0").to_parquet("deliveries/recent.parquet")
    feed[:50].to_json("more/posts.jsonl", orient="records", lines=True, date_format="iso")
    tweets = feed.rename(columns={"id": "id_str", "text": "full_text"}).assign(lang="en")
    tweets["user"] = [{"screen_name": name} for name in tweets.pop("author")]
    tweets.to_json("tweets.jsonl", orient="records", lines=True, date_format="iso")


def follow_command(line):
    program, *arguments = shlex.split(line, comments=True)
    if program == "undersong" and ONLY_PARSED.search(line.partition("#")[0]):
        build_parser().parse_args(arguments)
    elif program == "undersong":
        assert main(arguments) == 0, line
    elif program == "make":
        assert f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text(), line
    for path in re.findall(r"\b(?:benchmarks|deployments)/[\w.-]+", line):
        assert (ROOT / path).exists(), line


if __name__ == "__main__":
    gc.set_threshold(200_000)
    write_inputs()
    with orchestrator(Path("prefect").absolute()):
        for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
            names = {}
            for kind, code in re.findall(
                r"^```(sh|python)\n(.*?)^```", page.read_text(), re.M | re.S
            ):
                print(f"== {page.name}\n{code}", flush=True)
                if kind == "python":
                    exec(code, names)
                else:
                    for line in re.findall(r"^[^#\n].*", code.replace("\\\n", " "), re.M):
                        follow_command(line)
        print("All examples ran.", flush=True)
        os._exit(0)  # as the command does
