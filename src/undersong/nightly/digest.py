"""What happened in a night, in a few lines."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

# Markup, and the dots, colons and at signs that would make an address a link.
_MARKDOWN = re.compile(r"[\\`*_~\[\]<>&|#$@]|[.:](?=[^\s\d])")


def digest(summary: Mapping[str, Any]) -> Iterator[str]:
    yield "Undersong, {date}: {topics} topics in {rows[posts]:,} posts.".format_map(summary)
    if summary["gate"]["verdict"] == "refused":
        yield "Tonight's model was refused and the previous one stays. " + summary["gate"]["reason"]
    if summary["feed_change"]:
        yield summary["feed_change_reason"]
    for signal in summary["signals"]:
        authors = f" by {signal['authors']:,} authors" if signal["authors"] else ""
        yield (
            f"{signal['signal'].capitalize()}: {signal['name']} (topic {signal['topic']}), "
            f"{signal['posts']:,} posts{authors}, {signal['share']:.1%} of the day."
        )


def digest_markdown(summary: Mapping[str, Any]) -> str:
    """A heading and a list, in which a topic's name stays text."""
    headline, *news = (
        _MARKDOWN.sub(r"\\\g<0>", " ".join(line.split())) for line in digest(summary)
    )
    return "\n".join([f"### {headline}", "", *(f"- {line}" for line in news)])
