"""Time `undersong run` on ever larger feeds, with the memory of all its processes.

    python benchmarks/scale.py real.csv --posts 100000 1000000 10000000 [-- OPTIONS OF RUN]

Ten million posts need 8 GB in the scratch folder.
"""

import argparse
import json
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pyarrow.parquet as pq
from large_feed import write_feed


def measure(*arguments: object) -> tuple[dict, float, float]:
    """A command's summary, its seconds, and its processes' largest joint memory in GiB."""
    command = [sys.executable, "-m", "undersong", *map(str, arguments), "--json"]
    started, peak = time.monotonic(), 0
    with TemporaryDirectory() as scratch, Path(scratch, "summary").open("w+") as summary:
        process = psutil.Popen(command, stdout=summary)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
        seconds = time.monotonic() - started
        summary.seek(0)
        return json.load(summary), seconds, peak / 2**30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a real feed, to make the posts from")
    parser.add_argument("options", nargs="*")
    parser.add_argument("--posts", type=int, nargs="+", default=[100_000, 1_000_000, 10_000_000])
    parser.add_argument("--scratch", type=Path)
    arguments = parser.parse_intermixed_args()
    for posts in arguments.posts:
        with TemporaryDirectory(dir=arguments.scratch) as scratch:
            feed, workspace = Path(scratch, "feed.parquet"), Path(scratch, "workspace")
            write_feed(arguments.source, posts, feed)
            summary, seconds, memory = measure(
                "run", feed, "--workspace", workspace, *arguments.options
            )
            rows = summary["rows"]
            published = pq.read_metadata(workspace / "current/assignments.parquet").num_rows
            assert posts == published == rows["assigned"] + rows["unassigned"], rows
            disk = sum(file.stat().st_size for file in workspace.rglob("*")) / 1e9
            stages = {name: stage["seconds"] for name, stage in summary["stages"].items()}
            print(f"{posts:,} posts: {seconds:.0f} s, {memory:.2f} GiB, {disk:.1f} GB on disk")
            print(f"  {stages}, the rest {seconds - sum(stages.values()):.0f}", flush=True)


if __name__ == "__main__":
    main()
