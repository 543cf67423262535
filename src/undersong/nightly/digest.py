"""What happened in a night, or in a day so far, in a few lines."""

import re
from collections.abc import Iterator

from undersong.report.wording import plural
from undersong.store.summary import Findings, Headline, Signal, Summary

MAX_STORIES = 10
OFF_TOPIC_FACTOR, OFF_TOPIC_RISE = 1.5, 0.05
"""A day's share of off-topic posts is news if it passes the earlier days' by both."""
# Markup, and the dots, colons and at signs that would make an address a link.
_MARKDOWN = re.compile(r"[\\`*_~\[\]<>&|#$@]|[.:](?=[^\s\d])")


def digest(summary: Summary) -> list[str]:
    return [headline(summary), *news(summary).values()]


def digest_markdown(summary: Summary) -> str:
    """A heading and a list, in which a name stays text."""
    first, *rest = (_MARKDOWN.sub(r"\\\g<0>", " ".join(line.split())) for line in digest(summary))
    return "\n".join([f"### {first}", "", *(f"- {line}" for line in rest)])


def headline(summary: Summary) -> str:
    feed, findings = summary.feed, summary.findings
    day = f"{feed.date} until {feed.until[:5]}" if feed.until else feed.date
    count = len(findings.stories)
    stories = {0: "", 1: "1 story and "}.get(count, f"{count} stories and ")
    return f"Undersong, {day}: {stories}{findings.topics} topics in {feed.rows.posts:,} posts."


def news(summary: Summary) -> dict[str, str]:
    """The lines under the headline, by a subject that stays the same as the figures grow."""
    stories = {f"story {it.story}": _story(it) for it in summary.findings.stories[:MAX_STORIES]}
    return stories | {f"{summary.feed.date} {about}": line for about, line in _others(summary)}


def _others(summary: Summary) -> Iterator[tuple[str, str]]:
    gate, findings = summary.work.gate, summary.findings
    if not gate.is_accepted:
        yield "gate", f"Tonight's model was refused and the previous one stays. {gate.reason}"
    yield from ((notice, notice) for notice in summary.feed.notices)
    if findings.feed_change_reason:
        yield "feed change", findings.feed_change_reason
    day, earlier = map(summary.work.drift.get, ("off_topic_share", "earlier_off_topic_share"))
    if (
        day
        and earlier is not None
        and day >= max(OFF_TOPIC_FACTOR * earlier, earlier + OFF_TOPIC_RISE)
    ):
        shares = f"{day:.0%} of the day's posts fit no topic, against {earlier:.0%}"
        yield "off topic", f"{shares} on earlier days."
    for found in findings.signals:
        direction = "fading" if found.signal == "fading" else "rising"
        yield f"topic {found.topic} {direction}", _signal(found, findings)


def _story(story: Headline) -> str:
    kind = "Copies" if story.is_copies else f"{story.state.capitalize()} story"
    writer = "account" if story.is_copies else "author"
    writers = f" by {plural(story.authors, writer)}" if story.authors else ""
    return f"{kind}: {story.name} (story {story.story}), {plural(story.posts, 'post')}{writers}."


def _signal(found: Signal, findings: Findings) -> str:
    authors = f" by {found.authors:,} authors" if found.authors else ""
    names = {story.story: story.name for story in findings.stories}
    stories = " and ".join(f"“{names[story]}”" for story in found.stories)
    cause = stories or (found.words and f"the words {', '.join(found.words)}")
    return (
        f"{found.signal.capitalize()}: {found.name} (topic {found.topic}), "
        f"{found.posts:,} posts{authors}, {found.share:.1%} of the day."
    ) + (f" Driven by {cause}." if cause else "")
