"""How to read a feed. Every field overrides something that is otherwise inferred."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

from undersong.core.errors import InputError, require_choice

NO_COLUMN = "none"
FORMATS = ("delimited", "json", "lines", "parquet", "workbook")
PLATFORMS = ("x-v1", "x-v2", "mastodon", "bluesky", "reddit")


@dataclass(frozen=True)
class FeedSettings:
    text: str | None = None
    id: str | None = None
    time: str | None = None
    author: str | None = None
    label: str | None = None
    deleted: str | None = None
    timezone: str = "UTC"
    time_format: str | None = None
    encoding: str | None = None
    format: str | None = None
    platform: str | None = None
    separator: str | None = None
    header_row: int | None = None
    """Counted from 1. With 0 there is no header, and columns are named by their numbers."""
    sheet: str | None = None

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError) as error:
            raise InputError(
                f"Unknown time zone {self.timezone!r}; use a name such as 'America/Los_Angeles'."
            ) from error
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError) as error:
            raise InputError(f"Unknown encoding {self.encoding!r}.") from error
        if self.format is not None:
            require_choice("format", self.format, FORMATS)
        if self.platform is not None:
            require_choice("platform", self.platform, (*PLATFORMS, "none"))
        if self.separator in ("tab", r"\t"):
            object.__setattr__(self, "separator", "\t")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError(f"The separator is one character or 'tab', not {self.separator!r}.")
        if self.header_row is not None and not 0 <= self.header_row <= 1000:
            raise InputError("The header row is a number from 1 to 1000, or 0 for no header.")
