"""Time calls and whole processes. It loads on a bare GPU machine."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

Lines = Iterator[object]
"""What a benchmark prints, as it comes."""
REFUSED = 3


def seconds(call: Callable[..., object], *arguments: object, cpu: bool = False) -> float:
    clock = time.process_time if cpu else time.perf_counter
    started = clock()
    call(*arguments)
    return clock() - started


def race(sides: Mapping[str, Callable[[], object]], repeats: int) -> dict[str, float]:
    """Each side's median milliseconds. They take turns, after one turn each to warm up."""
    turns = [{name: seconds(call) for name, call in sides.items()} for _ in range(repeats + 1)]
    return {name: 1000 * statistics.median(turn[name] for turn in turns[1:]) for name in sides}


@dataclass(frozen=True)
class Finished:
    seconds: float
    gibibytes: float
    """The peak of all its processes together."""
    output: str

    @property
    def summary(self) -> dict[str, Any]:
        return json.loads(self.output)


def process(*command: object, cwd: Path | None = None, limit: float = 86_400) -> Finished:
    """It is stopped after `limit` seconds."""
    import psutil

    with TemporaryFile("w+") as output:
        started, peak = time.perf_counter(), 0
        running = psutil.Popen(list(map(str, command)), stdout=output, cwd=cwd)
        while running.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [running, *running.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                if time.perf_counter() - started > limit:
                    running.kill()
            time.sleep(0.05)
        took = time.perf_counter() - started
        if running.returncode not in (0, REFUSED) and took < limit:
            raise subprocess.CalledProcessError(running.returncode, running.args)
        output.seek(0)
        return Finished(took, peak / 2**30, output.read())


def undersong(*arguments: object, cwd: Path | None = None) -> Finished:
    return process(sys.executable, "-m", "undersong", *arguments, "--json", cwd=cwd)


@contextmanager
def scratch() -> Iterator[Path]:
    """Under TMPDIR."""
    with TemporaryDirectory() as folder:
        yield Path(folder)
