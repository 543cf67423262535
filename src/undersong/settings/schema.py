"""A setting is one dataclass field. Its flag, TOML key, checks and help follow from that."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, fields, replace
from enum import Enum
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from undersong.core.errors import InputError, require_choice

Check = Callable[[Any], Any]
"""Returns the value to keep, or raises `InputError`."""


class Group(Enum):
    """A heading of `--help`. A command takes the settings of the groups that it names."""

    READING = "reading (usual column names need no option)"
    MODEL = "model"
    TRAINING = "training"
    NIGHTS = "nights (set UNDERSONG_WEBHOOK_URL for a digest)"
    SCALE = "large feeds"
    GENERAL = "general"


@dataclass(frozen=True)
class Setting:
    group: Group
    metavar: str
    help: str
    check: Check | None = None
    anchor: Callable[[str, Path], str] | None = None
    """For a value that may be a path: makes it absolute, starting at a folder."""
    key: str = ""
    """What flags, files and flows call it, if not the field's name."""
    accepts: Any = None
    """The types that a user may give, if not the field's own."""
    name: str = ""
    default: Any = None

    @property
    def flag(self) -> str:
        return f"--{self.key.replace('_', '-')}"

    def checked(self, value: Any) -> Any:
        if isinstance(value, Real) and not isinstance(value, bool):  # JSON cannot hold NumPy's
            value = int(value) if isinstance(value, Integral) else float(value)
        if isinstance(value, bool) or not isinstance(value, self.accepts):
            raise InputError(f"The setting {self.key!r} cannot be {value!r}.")
        return self.check(value) if self.check and value is not None else value


def setting(default: Any, *description: Any, **details: Any) -> Any:
    """A field with its default, followed by the arguments of `Setting`."""
    metadata = {"setting": replace(Setting(*description, **details), default=default)}
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


def settings_of(holder: Any) -> list[Setting]:
    """Those that a dataclass declares, in its order."""
    return [
        replace(it, name=slot.name, key=it.key or slot.name, accepts=it.accepts or slot.type)
        for slot in fields(holder)
        if (it := slot.metadata.get("setting"))
    ]


class Checked:
    """The base of a frozen dataclass of settings: an instance holds only valid values."""

    def __post_init__(self) -> None:
        for it in settings_of(self):
            object.__setattr__(self, it.name, it.checked(getattr(self, it.name)))


def one_of(meaning: str, choices: Collection[str]) -> Check:
    def check(value: str) -> str:
        require_choice(meaning, value, choices)
        return value

    return check


def between(meaning: str, least: float, most: float, word: str | None = None) -> Check:
    """A number in a range, or else the one `word`."""

    def check(value: Any) -> Any:
        if value != word and (isinstance(value, str) or not least <= value <= most):
            allowed = f"from {least:,} to {most:,}" + (f", or {word!r}" if word else "")
            raise InputError(f"The {meaning} must be {allowed}, not {value!r}.")
        return value

    return check
