"""Progress as plain log lines, which read well in a terminal, a cron mail and Prefect alike."""

import logging
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

log = logging.getLogger("undersong")

Step = TypeVar("Step")
SECONDS_BETWEEN_REPORTS = 5


def track(steps: Sequence[Step], activity: str) -> Iterator[Step]:
    reported = time.monotonic()
    for done, step in enumerate(steps):
        if time.monotonic() - reported > SECONDS_BETWEEN_REPORTS:
            log.info("  %s: %d%%", activity, 100 * done // len(steps))
            reported = time.monotonic()
        yield step
