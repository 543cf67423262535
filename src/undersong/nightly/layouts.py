"""Notice when a delivery's columns are read differently from those of the earlier ones."""

from collections.abc import Sequence
from dataclasses import dataclass

from undersong.core.errors import InputError
from undersong.core.progress import log
from undersong.feeds.columns import text_rank
from undersong.settings.feed import FeedSettings
from undersong.store.deliveries import Delivery
from undersong.store.stages import Notes
from undersong.store.state import Layout
from undersong.trends.window import Window

ROLES = ("text", "id", "time", "author", "deleted")
LEAST_WITH_TEXT = 0.1
"""Below this share, a file with a new column has moved its text. Some tools withhold most of it."""


def require_times(deliveries: Sequence[Delivery]) -> None:
    """Plain text never has times, so among dated deliveries it is someone's note."""
    has_dated = any(delivery.nights for delivery in deliveries)
    for notes in (delivery.notes for delivery in deliveries if delivery.notes["undated"]):
        if notes["format"] != "lines" or not has_dated:
            raise InputError(
                f"{notes['path']} has no times, so its posts belong to no night. Name their "
                "column with --time, move it away, or use `undersong run`."
            )
        log.warning("Leaving out %s: it is plain text, which has no times.", notes["path"])


@dataclass(frozen=True)
class Change:
    notice: str
    advice: str | None
    """Only if the file is probably misread."""


def check_layouts(
    accepted: Sequence[Layout],
    deliveries: Sequence[Delivery],
    window: Window,
    settings: FeedSettings,
    force: bool,
) -> tuple[list[Layout], list[str]]:
    """The accepted layouts with the window's, and a sentence on each that is new."""
    layouts, notices = list(accepted), []
    for delivery in sorted((d for d in deliveries if d.nights), key=lambda d: d.nights[-1]):
        if delivery.nights[0] > window.last:
            continue
        if accepted or delivery.reaches(window):  # a first night trusts the past
            change = find_change(layouts, delivery.notes, settings)
            if change and change.advice and not force:
                raise InputError(f"{change.notice} {change.advice}")
            notices += [change.notice] if change else []
        if layout := Layout.of(delivery.notes):
            layouts = _accepting(layouts, layout)
    return layouts, notices


def find_change(accepted: Sequence[Layout], notes: Notes, settings: FeedSettings) -> Change | None:
    """From the accepted layout that is most like a file's."""
    if not accepted or not (now := Layout.of(notes)):
        return None
    before = min(reversed(accepted), key=lambda known: len(_changed_roles(known, now)))
    if (
        _strangers(before, now)
        and notes.get("with_text", notes["rows"]) < LEAST_WITH_TEXT * notes["rows"]
    ):
        notice = f"{notes['path']} has almost no text in {now.columns['text']!r}."
        return Change(notice, _advice(before, now, "text"))
    if not (roles := _changed_roles(before, now)):
        return None
    misread = _misread(before, now, [role for role in roles if not getattr(settings, role)])
    advice = _advice(before, now, misread[0]) if misread else None
    return Change(_describe(notes["path"], before, now, roles), advice)


def _accepting(layouts: list[Layout], new: Layout) -> list[Layout]:
    """One for each way to read the roles, with every column that such files have had."""
    alike = [known for known in layouts if not _changed_roles(known, new)]
    header = sorted({name for layout in [*alike, new] for name in layout.header})
    return [*(known for known in layouts if known not in alike), Layout(new.columns, header)]


def _changed_roles(before: Layout, now: Layout) -> list[str]:
    return [role for role in ROLES if before.columns.get(role) != now.columns.get(role)]


def _misread(before: Layout, now: Layout, guessed: list[str]) -> list[str]:
    """Roles whose columns left what is otherwise the same export, with no clear successor."""
    had = {role: before.columns[role] for role in ROLES if role in before.columns}
    gone = [role for role in guessed if role in had and had[role] not in now.header]
    kept = [role for role in had if had[role] == now.columns.get(role)]
    if len(kept) < len(gone):
        return []  # such as another tool's export
    is_demoted = text_rank(had["text"]) < text_rank("caption") <= text_rank(now.columns["text"])
    had_no_role = any(now.columns.get(role) in before.header for role in gone)
    return gone if is_demoted or had_no_role or _strangers(before, now) else []


def _strangers(before: Layout, now: Layout) -> list[str]:
    """New columns without a role. One of them may be the old one, renamed."""
    return [name for name in now.header if name not in [*before.header, *now.columns.values()]]


def _describe(path: str, before: Layout, now: Layout, roles: list[str]) -> str:
    def column(layout: Layout, role: str) -> str:
        return repr(layout.columns[role]) if role in layout.columns else "no column"

    changes = (f"its {r} from {column(now, r)}, not {column(before, r)}" for r in roles)
    return f"{path} is read differently from earlier deliveries: {'; '.join(changes)}."


def _advice(before: Layout, now: Layout, role: str) -> str:
    strangers = _strangers(before, now)[:10]
    listed = f"Its new columns: {', '.join(map(repr, strangers))}. " if strangers else ""
    names = ",".join(filter(None, ["NAME", before.columns.get(role)]))
    return f"{listed}If one was renamed, use --{role} {names}. If this is right, use --force once."
