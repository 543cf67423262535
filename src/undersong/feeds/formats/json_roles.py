"""Find the field of JSON objects that plays each role. It may first appear anywhere in a file."""

from undersong.feeds.columns import match_columns
from undersong.feeds.formats.json_fields import Getter, Keys, getter
from undersong.settings.feed import FeedSettings


class Roles:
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
