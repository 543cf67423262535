"""A platform knows its own text, id, time and author, but options may name other fields."""

from undersong.feeds.columns import ROLES
from undersong.feeds.formats.json_fields import Keys, Object, field_paths
from undersong.feeds.formats.json_layout import Roles
from undersong.feeds.platforms.post import Post
from undersong.feeds.platforms.recognising import CONTEXT
from undersong.feeds.schema import WITHDRAWN
from undersong.settings.feed import NO_COLUMN, FeedSettings

_OWN_TEXTS = ("content", "text", "full_text", "body")
_ORIGINALS = ("reblog", "retweeted_status")  # public, or the repost would have been skipped


class Options:
    def __init__(self, settings: FeedSettings) -> None:
        self.is_plain = settings.platform == NO_COLUMN
        self.asked = {role for role in ROLES if self.is_plain or getattr(settings, role)}
        self.unwanted = {role: None for role in ROLES if getattr(settings, role) == NO_COLUMN}
        self.roles = Roles(settings)
        self.columns: dict[str, str] = {}

    def learn(self, sources: list[Object]) -> None:
        if not self.asked:  # only a label or a mark of deletion can turn up, and not nested
            sources = [dict.fromkeys(sorted(set().union(*sources)))]
        paths = field_paths(sources).items()
        self.roles.learn({name: keys for name, keys in paths if not _may_be_private(keys)})
        open_roles = {*self.asked, "label", "deleted"}
        self.columns = {r: name for r, name in self.roles.columns.items() if r in open_roles}

    def applied(self, post: Post) -> Post:
        if (source := post.source) is None:
            return post
        values = {role: self.roles.getters[role](source) for role in self.columns}
        values |= self.unwanted
        # An option that names the platform's own text still gets it whole, without its markup.
        is_own = not self.is_plain and any(
            source.get(key, ()) == values.get("text") for key in _OWN_TEXTS
        )
        if is_own or post.text == WITHDRAWN:
            values.pop("text", None)
        if "id" in values:  # the platform vouches for its own ids only, and deletes by them
            names = tuple(filter(None, (post.id, *(post.deleted_with or ()))))
            values |= {"revision": None, "identity": None, "deleted_with": names}
        return post._replace(**values)


def _may_be_private(keys: Keys) -> bool:
    """As a field of a quoted post may be."""
    return any(CONTEXT.search(key) and key not in _ORIGINALS for key in keys[:-1])
