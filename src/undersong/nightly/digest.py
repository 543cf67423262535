"""What happened in a night, in a few lines."""

import re
from collections.abc import Iterator

from undersong.store.summary import Summary

OFF_TOPIC_FACTOR, OFF_TOPIC_RISE = 1.5, 0.05
"""A day's share of off-topic posts is news if it passes the earlier days' by both."""
# Markup, and the dots, colons and at signs that would make an address a link.
_MARKDOWN = re.compile(r"[\\`*_~\[\]<>&|#$@]|[.:](?=[^\s\d])")


def digest(summary: Summary) -> Iterator[str]:
    feed, gate, findings = summary.feed, summary.work.gate, summary.findings
    yield f"Undersong, {feed.date}: {findings.topics} topics in {feed.rows.posts:,} posts."
    if not gate.is_accepted:
        yield f"Tonight's model was refused and the previous one stays. {gate.reason}"
    yield from feed.notices
    if findings.feed_change_reason:
        yield findings.feed_change_reason
    day, earlier = map(summary.work.drift.get, ("off_topic_share", "earlier_off_topic_share"))
    if (
        day
        and earlier is not None
        and day >= max(OFF_TOPIC_FACTOR * earlier, earlier + OFF_TOPIC_RISE)
    ):
        yield f"{day:.0%} of the day's posts fit no topic, against {earlier:.0%} on earlier days."
    for found in findings.signals:
        authors = f" by {found.authors:,} authors" if found.authors else ""
        yield (
            f"{found.signal.capitalize()}: {found.name} (topic {found.topic}), "
            f"{found.posts:,} posts{authors}, {found.share:.1%} of the day."
        )


def digest_markdown(summary: Summary) -> str:
    """A heading and a list, in which a topic's name stays text."""
    headline, *news = (
        _MARKDOWN.sub(r"\\\g<0>", " ".join(line.split())) for line in digest(summary)
    )
    return "\n".join([f"### {headline}", "", *(f"- {line}" for line in news)])
