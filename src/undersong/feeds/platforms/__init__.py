"""The platforms' own JSON. A module's `claims(record)` tells it by content; `posts` reads it."""

from types import ModuleType

from undersong.feeds.platforms import bluesky, mastodon, reddit, x_v1, x_v2

PLATFORMS: dict[str, ModuleType] = {
    "x-v1": x_v1,
    "x-v2": x_v2,
    "mastodon": mastodon,
    "bluesky": bluesky,
    "reddit": reddit,
}
