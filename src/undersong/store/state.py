"""What a result hands on to the next night, in `state.json`."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self


@dataclass(frozen=True)
class Night:
    verdict: Literal["accepted", "refused"]
    reason: str
    identity: str = ""
    """A hash of its posts and settings."""
    model: str = ""
    """The stage of the model that was the champion afterwards."""


@dataclass(frozen=True)
class Layout:
    """How a delivery's columns were read."""

    columns: dict[str, str]
    """The column of each role."""
    header: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, notes: dict[str, Any]) -> Self | None:
        """None for a platform's own records, and for a list of deletions."""
        has_text = "text" in notes["columns"] and notes["format"] != "lines"
        return cls(notes["columns"], notes.get("header", [])) if has_text else None


@dataclass(frozen=True)
class State:
    nights: dict[str, Night] = field(default_factory=dict)
    undone: list[str] = field(default_factory=list)
    """The identities of nights that were rolled back."""
    layouts: list[Layout] = field(default_factory=list)
    """Those that nights have accepted."""
    previous: str | None = None
    """The name of the last result of the model before this one."""
    stands_in_for: str | None = None
    """If this result's night had too few posts: the name of the last result that had enough."""
    is_history: bool = True
    """Whether later nights show this result's trends as their earlier days."""
    has_all_links: bool = True
    """Not if its posts date from format 1. Deletions then reach them through their deliveries."""
    last_whole: str | None = None
    """If this result's day is not over: the name of the last result whose day was."""
    next_story: int = 0
    """No story has had this id or a higher one."""

    @property
    def rollback_target(self) -> str | None:
        return self.stands_in_for or self.previous

    @property
    def last_good_night(self) -> str:
        return max(filter(self.is_good, self.nights), default="")

    def is_good(self, day: str) -> bool:
        return day in self.nights and self.nights[day].verdict == "accepted"
