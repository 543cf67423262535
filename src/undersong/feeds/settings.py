"""How to read a feed. Every field overrides something that is otherwise inferred."""

import codecs
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from undersong.core.errors import InputError

NO_COLUMN = "none"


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
    encoding: str = "utf-8-sig"

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError) as error:
            raise InputError(
                f"Unknown time zone {self.timezone!r}; use a name such as 'America/Los_Angeles'."
            ) from error
        try:
            codecs.lookup(self.encoding)
        except LookupError as error:
            raise InputError(f"Unknown encoding {self.encoding!r}.") from error
