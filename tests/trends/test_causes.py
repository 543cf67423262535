"""What makes a topic rise, and what must not."""

import pyarrow as pa
import pytest
from story_posts import ADVERT, feed_of, written

from undersong.text.lexicon import Lexicon
from undersong.trends.causes import Causes, find_causes
from undersong.trends.counting import count_posts
from undersong.trends.table import measure_trends
from undersong.trends.window import Window


def feed_with(texts, **columns):
    usual = [
        written(["The bus is late"] * 30, day, f"topic{topic}").assign(topic=topic)
        for day in range(4)
        for topic in range(6)
    ]
    posts = feed_of(*usual).assign(is_copy=False, story=None)
    added = written(texts, 3, "added").assign(**{"is_copy": False, "story": None} | columns)
    posts = feed_of(posts, added.assign(topic=0)).astype({"story": "Int64"})
    return [pa.table(posts.assign(status="assigned"))]


@pytest.mark.parametrize(("is_copy", "signals"), [(True, []), (False, ["new"])])
def test_an_advert_that_is_filed_under_a_topic_does_not_make_it_rise(is_copy, signals):
    counts = count_posts(feed_with([ADVERT] * 500, is_copy=is_copy), "UTC")
    trends = measure_trends(counts, range(6), "2026-03-05", [])
    assert trends["signal"].dropna().tolist() == signals


@pytest.mark.parametrize(("story", "stories"), [(None, []), (4, [4])])
def test_a_rise_is_put_down_to_its_stories_and_its_new_words(story, stories):
    posts = feed_with(["A bus strike"] * 40 + ["Strike again"] * 20, story=story)
    causes = find_causes(posts, [0], Window("2026-03-02", "2026-03-05", "UTC"), Lexicon(["en"]))
    assert causes == {0: Causes(stories, ["strike", "bus"])}
