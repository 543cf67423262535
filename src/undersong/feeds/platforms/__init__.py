"""The platforms' own JSON. Each declares the shapes of its records, that of a bare post first."""

from undersong.feeds.platforms import bluesky, mastodon, reddit, telegram, x, youtube

PLATFORMS = {
    "x-v1": x.V1_SHAPES,
    "x-v2": x.V2_SHAPES,
    "mastodon": mastodon.SHAPES,
    "bluesky": bluesky.SHAPES,
    "reddit": reddit.SHAPES,
    "telegram": telegram.SHAPES,
    "youtube": youtube.SHAPES,
}
