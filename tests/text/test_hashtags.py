import pytest
from hypothesis import given
from hypothesis import strategies as st

from undersong.text.clean import as_column, clean
from undersong.text.hashtags import find_hashtags
from undersong.text.sample import training_texts


def tags_of(*parts):
    cleaned = list(map(clean, parts))
    return find_hashtags(training_texts(cleaned), zip(map(as_column, parts), cleaned, strict=True))


@pytest.mark.parametrize(
    ("post", "tags"),
    [
        ("RT @a: #LostLuggage, again #fail", "#LostLuggage #fail"),
        ("C# is #1 at https://example.com/#top &#38; here", ""),
        ("#春节晚会#今天开始", "#春节晚会#"),
        ("＃новости дня", "#новости"),
        ("#हिन्दी", "#हिन्दी"),
    ],
)
def test_tags_are_found_as_written(post, tags):
    assert tags_of([post]) == [tags]


SYNTHETIC_POSTS = st.lists(
    st.lists(st.sampled_from(["#BigDay", "#Big_Day", "Big Day", "#rain", "@a"])).map(" ".join)
)


@given(SYNTHETIC_POSTS, st.data())
def test_tags_ignore_the_order_of_rows_and_the_size_of_parts(posts, data):
    shuffled, cut = data.draw(st.permutations(posts)), data.draw(st.integers(0, len(posts)))
    assert tags_of(shuffled[:cut], shuffled[cut:]) == tags_of(posts)
