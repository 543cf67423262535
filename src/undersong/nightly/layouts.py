"""Notice when a delivery's columns are read differently from those of the earlier ones."""

from collections.abc import Sequence

from undersong.core.errors import InputError
from undersong.core.progress import log
from undersong.feeds.columns import text_rank
from undersong.settings.feed import FeedSettings
from undersong.store.deliveries import Delivery
from undersong.store.state import Layout
from undersong.trends.window import Window

ROLES = ("text", "id", "time", "author")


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


def check_layouts(
    accepted: Sequence[Layout],
    deliveries: Sequence[Delivery],
    window: Window,
    settings: FeedSettings,
    force: bool,
) -> tuple[list[Layout], list[str]]:
    """The accepted layouts with the window's, and a sentence on each that is new."""
    layouts, notices = [known for known in accepted if "text" in known.columns], []
    trusts_the_past = not layouts
    tables = (d for d in deliveries if d.nights and "text" in d.notes["columns"])
    for delivery in sorted(tables, key=lambda delivery: delivery.nights[-1]):
        layout = Layout(delivery.notes["columns"], delivery.notes.get("header", []))
        is_tonights = delivery.reaches(window)
        is_trusted = trusts_the_past and delivery.nights[-1] < window.first
        changes = [_changed_roles(known, layout) for known in layouts]
        if not all(changes) or not (is_tonights or is_trusted):
            continue
        if is_tonights and changes:
            roles = min(reversed(changes), key=len)
            before = layouts[len(changes) - 1 - changes[::-1].index(roles)]
            guessed = [role for role in roles if not getattr(settings, role)]
            notice = _describe(delivery.notes["path"], before, layout, roles)
            if not force and _is_misread(before, layout, guessed):
                raise InputError(f"{notice} {_advice(before, layout, guessed[0])}")
            notices.append(notice)
        layouts.append(layout)
    return layouts, notices


def _changed_roles(before: Layout, now: Layout) -> list[str]:
    return [role for role in ROLES if before.columns.get(role) != now.columns.get(role)]


def _is_misread(before: Layout, now: Layout, roles: list[str]) -> bool:
    """A column has gone from what is otherwise the same export, and nothing clearly replaces it."""
    gone = [
        role for role in roles if role in before.columns and before.columns[role] not in now.header
    ]
    kept = [
        role
        for role in ROLES
        if role in before.columns and before.columns[role] == now.columns.get(role)
    ]
    if not gone or len(kept) < len(gone):
        return False  # such as another tool's export
    is_demoted = "text" in gone and (
        text_rank(before.columns["text"]) < text_rank("caption") <= text_rank(now.columns["text"])
    )
    had_no_role = any(now.columns.get(role) in before.header for role in gone)
    return is_demoted or had_no_role or bool(_strangers(before, now))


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
