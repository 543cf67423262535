"""How to read a feed. Every field overrides something that is otherwise inferred."""

from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

from undersong.core.errors import InputError
from undersong.settings.schema import Checked, Group, between, one_of, setting

NO_COLUMN = "none"
FORMATS = ("delimited", "json", "lines", "parquet", "workbook")
PLATFORMS = ("x-v1", "x-v2", "mastodon", "bluesky", "reddit", "telegram", "youtube")


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise InputError(
            f"Unknown time zone {name!r}; use a name such as 'America/Los_Angeles'."
        ) from error
    return name


def _encoding(name: str) -> str:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, ValueError) as error:
        raise InputError(f"Unknown encoding {name!r}.") from error
    return name


def _separator(given: str) -> str:
    character = "\t" if given in ("tab", r"\t") else given
    if len(character) != 1 or character in '"\r\n':
        raise InputError(f"The separator is one character or 'tab', not {given!r}.")
    return character


def _column(meaning: str) -> Any:
    return setting(None, Group.READING, "COLUMN", f"{meaning}; a,b takes whichever a file has")


def _detected(metavar: str, meaning: str, check: Any = None) -> Any:
    return setting(None, Group.READING, metavar, f"{meaning}; default: detected", check)


@dataclass(frozen=True)
class FeedSettings(Checked):
    text: str | None = _column("the post's words")
    id: str | None = _column("its id, or 'none'")
    time: str | None = _column("its time, or 'none'")
    author: str | None = _column("its author, or 'none'")
    label: str | None = _column("a known class to score against, or 'none'")
    deleted: str | None = _column("marks a deleted post, or 'none'")
    timezone: str = setting(
        "UTC", Group.READING, "ZONE", "of calendar days and of times with no zone", _zone
    )
    time_format: str | None = _detected("FORMAT", "dmy, mdy, ymd, or such as %d/%m/%Y")
    encoding: str | None = _detected("NAME", "such as utf-8 or cp1252", _encoding)
    format: str | None = _detected("NAME", ", ".join(FORMATS), one_of("format", FORMATS))
    platform: str | None = _detected(
        "NAME", f"{', '.join(PLATFORMS)} or none", one_of("platform", (*PLATFORMS, "none"))
    )
    separator: str | None = _detected("CHARACTER", "or 'tab'", _separator)
    header_row: int | None = _detected(
        "N", "from 1; with 0, columns go by their numbers", between("header row", 0, 1000)
    )
    sheet: str | None = setting(None, Group.READING, "NAME", "default: those that hold posts")

    def idle(self) -> dict[str, str]:
        """The settings that the others leave without effect, and why."""
        other_format = f"the format is {self.format}"
        reasons = {
            "time_format": self.time == NO_COLUMN and "no time is read",
            "separator": self.format not in (None, "delimited") and other_format,
            "sheet": self.format not in (None, "workbook") and other_format,
        }
        return {key: why for key, why in reasons.items() if why and getattr(self, key)}
