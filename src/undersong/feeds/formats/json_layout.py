"""How JSON is laid out: the field that plays each role, and the lists that hold the posts."""

import re

from undersong.feeds.columns import match_columns, text_rank
from undersong.feeds.formats.json_fields import Getter, Keys, Object, field_paths, getter
from undersong.settings.feed import FeedSettings

PRIVATE_LIST = re.compile(r"(?i)direct|private|^dms?(_|$)")
_USUAL_LISTS = ("data", "results", "items", "records", "rows", "posts", "tweets", "statuses")


class Roles:
    """A role's field may first appear anywhere in a file."""

    def __init__(self, settings: FeedSettings) -> None:
        self.settings = settings
        self.columns: dict[str, str] = {}
        self.paths: dict[str, dict[str, Keys]] = {}
        """For each role, its likeliest field so far, then those that played it before."""
        self.getters: dict[str, Getter] = {}
        self._last: dict[str, Keys] = {}

    def learn(self, paths: dict[str, Keys]) -> None:
        if paths.keys() <= self._last.keys():
            return
        self._last = paths
        known = {name: keys for fields in self.paths.values() for name, keys in fields.items()}
        known |= paths
        self.columns = match_columns(list(known), self.settings)
        # A mark of deletion counts under each of its names, and not only the likeliest.
        marks = [name for name in paths if "delet" in name.lower()]
        marks = [name for name in marks if "deleted" in match_columns([name], self.settings)]
        for role, name in [*(("deleted", mark) for mark in marks), *self.columns.items()]:
            self.paths[role] = {name: known[name]} | self.paths.get(role, {})
            self.getters[role] = getter(list(self.paths[role].values()))


def find_lists(records: list[Object], settings: FeedSettings) -> list[Keys]:
    """In JSON of no platform, as in `{"results": [...]}`."""

    def columns_of(items: list[Object]) -> dict[str, str]:
        return match_columns(list(field_paths(i for i in items if isinstance(i, dict))), settings)

    lists = {
        keys: items
        for keys in field_paths(records[:1]).values()
        if isinstance(items := getter([keys])(records[0]), list)
        and any(isinstance(item, dict) for item in items[:1])
        and (len(keys) == 1 or keys[-1] in _USUAL_LISTS)
        and not PRIVATE_LIST.search(keys[-1])
    }
    if not lists:
        return []
    columns = {keys: columns_of(items) for keys, items in lists.items()}
    best = max(lists, key=lambda keys: ("text" in columns[keys], -len(keys), len(lists[keys])))
    outer, inner = columns_of(records), columns[best]
    # A post may have a list too, as of its replies or its hashtags.
    if "text" in outer:
        is_fuller = len(records) == 1 and len(inner) > len(outer)
        is_likelier = "text" in inner and text_rank(inner["text"]) < text_rank(outer["text"])
        wraps = is_likelier and (is_fuller or best[-1] in _USUAL_LISTS)
    elif len(records) == 1:
        wraps = len(inner) >= len(outer) or ("text" in inner and best[-1] in _USUAL_LISTS)
    else:
        wraps = len(inner) > max(len(outer), 1)
    alike = (keys for keys in lists if "text" in inner and columns[keys] == inner)
    return ([keys for keys in alike if keys[:-1] == best[:-1]] or [best]) if wraps else []
