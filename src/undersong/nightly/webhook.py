"""Send the night's digest to a Slack-compatible webhook. Its address is a secret."""

import html
import json
import os
import time
from collections.abc import Mapping
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from undersong.core.progress import log
from undersong.nightly.digest import digest

VARIABLE = "UNDERSONG_WEBHOOK_URL"
TIMEOUT_SECONDS = 5
PAUSES = (0, 1, 3)


def notify(summary: Mapping[str, Any]) -> bool | None:
    """Whether the digest arrived, or None with no webhook. A failure never fails the night."""
    if not (address := os.environ.get(VARIABLE)):
        return None
    # Slack reads <...> as links and mentions, and these three escapes as plain characters.
    text = html.escape("\n".join(digest(summary)), quote=False)
    body = json.dumps({"text": text, "mrkdwn": False, "unfurl_links": False}).encode()
    for pause in PAUSES:
        time.sleep(pause)
        try:
            urlopen(
                Request(address, body, {"Content-Type": "application/json"}),
                timeout=TIMEOUT_SECONDS,
            ).close()
            return True
        except HTTPError as error:
            problem = f"HTTP {error.code}"
            if error.code < 500 and error.code != 429:
                break
        except (OSError, HTTPException, ValueError) as error:
            problem = type(error).__name__  # the error's own text may hold the address
    log.warning("The webhook did not take the digest (%s).", problem)
    return False
