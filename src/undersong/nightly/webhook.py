"""Tell a Slack-compatible webhook about each night. Its address is a secret."""

import html
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from undersong.core.errors import InputError, ServiceError, TrainingError
from undersong.core.progress import log

VARIABLE = "UNDERSONG_WEBHOOK_URL"
TIMEOUT_SECONDS = 10
RETRIES: dict[str, Any] = {"total": 5, "backoff_factor": 1, "retry_after_max": 120}
"""Half a minute of pauses, or as the server asks. Longer would hold up the night for its digest."""


def send(text: str) -> bool:
    """False if it should be sent again later. A failure never fails the night."""
    if not (address := os.environ.get(VARIABLE)):
        return True
    import requests
    from requests.adapters import HTTPAdapter, Retry

    for name in ("urllib3.connectionpool", "urllib3.util.retry"):  # they log the address
        logging.getLogger(name).setLevel(logging.ERROR)
    # Slack reads <...> as links and mentions, and these three escapes as plain characters.
    text = html.escape(text, quote=False)
    body: dict[str, Any] = {"text": text, "mrkdwn": False, "unfurl_links": False}
    passing = [408, 429, *range(500, 600)]
    retry = Retry(allowed_methods=None, status_forcelist=passing, raise_on_status=False, **RETRIES)
    try:
        with requests.Session() as session:
            session.mount(address, HTTPAdapter(max_retries=retry))
            answer = session.post(
                address, json=body, timeout=TIMEOUT_SECONDS, allow_redirects=False
            )
        if 200 <= answer.status_code < 300:
            return True
        problem = f"HTTP {answer.status_code}"
    except (requests.RequestException, ValueError) as error:
        problem = type(error).__name__  # the error's own text may hold the address
    log.warning("The webhook did not take the message (%s).", problem)
    return False


@contextmanager
def reporting_failure() -> Iterator[None]:
    """Once for each failure, however these are nested. Whoever presses Ctrl-C knows already."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        if not any(hasattr(one, "is_reported") for one in (error, error.__cause__)):
            send(f"Undersong: the night failed. {_without_posts(error)}")
            error.is_reported = True  # type: ignore[attr-defined]
        raise


def _without_posts(error: BaseException) -> str:
    """Only Undersong's own messages are known never to quote one."""
    if isinstance(error, InputError | ServiceError | TrainingError):
        return str(error)
    cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else None
    return f"{cause or type(error).__name__}; see the job's log."
