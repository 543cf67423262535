import html
import re
from unicodedata import normalize

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from undersong import InputError
from undersong.text.clean import clean
from undersong.text.tokens import tokenize


@pytest.mark.parametrize(
    ("post", "cleaned"),
    [
        ("RT @ann: RT @bo: late again", "late again"),
        ("see https://t.co/x1 and www.example.com/a?b=1 now", "see and now"),
        ("@air_line my bag, mail me@example.com", "my bag, mail"),
        ("ask @ann@social.example about it", "ask about it"),
        ("<p>fish &amp; chips</p><p>bo<b>ld</b><br/>next</p>", "fish & chips bold next"),
        ('<a href="https://example.com">terms</a> apply', "terms apply"),
        ("List<String> if a < b and c > d", "List<String> if a < b and c > d"),
        ("/search?a=1&copy=2&region=eu R&D", "/search?a=1&copy=2&region=eu R&D"),
        ("#LostLuggage #NYCWeather #flight_delay", "Lost Luggage NYC Weather flight delay"),
        ("C# or F# on .NET", "C# or F# on .NET"),
        ("great🙂crew 👩‍👩‍👧 ❤️", "great crew"),
        ("don’t\tstop\r\nｎｏｗ", "don't stop now"),
        ("soft\u00adware", "software"),
        ("行李https://t.co/x丢了", "行李 丢了"),
        ("🙂🙂!!", ""),
        ("https://example.com/a", ""),
        (None, ""),
        (float("nan"), ""),
    ],
)
def test_cleaning(post, cleaned):
    assert clean([post]).to_pylist() == [cleaned]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("C#, C++ and .NET (asp.net)", ["c#", "c++", "and", ".net", "asp.net"]),
        ("late.again/now-ish don't", ["late", "again", "now", "ish", "don't"]),
        ("Zürich हिन्दी", ["zürich", "हिन्दी"]),
        ("行李丢了。iPhone坏了", ["行李", "丢", "了", "iphone", "坏", "了"]),
        ("", []),
    ],
)
def test_words_keep_their_order(text, words):
    assert tokenize([text]).to_lists() == [words]


posts = st.lists(st.none() | st.text() | st.text("ab #@<>&;/:.htp\n🙂行"), max_size=8)


@given(posts)
def test_a_post_is_treated_the_same_in_any_company(texts):
    together = tokenize(clean(texts)).to_lists()
    assert together == [tokenize(clean([text])).to_lists()[0] for text in texts]


@pytest.mark.parametrize("texts", ["one post", pd.DataFrame({"text": ["a"]}), [["a"], ["b"]], 3])
def test_what_is_not_a_column_of_texts_is_refused(texts):
    with pytest.raises(InputError):
        clean(texts)


def test_any_column_of_texts_is_accepted():
    column = pd.Series(["a b", None, "c \ud83d"], dtype=object)
    for texts in (column, column.to_numpy(), iter(column), tuple(column)):
        assert clean(texts).to_pylist() == ["a b", "", "c"]
    assert clean(pd.Series(["a", None], dtype="category")).to_pylist() == ["a", ""]
    assert clean(["a", 404]).to_pylist() == ["a", "404"]


words = st.lists(st.text("abcé行1", min_size=1, max_size=5), min_size=1, max_size=6)
NOISE = [
    "https://t.co/x1?a=b&c#d",
    "@ann",
    "@bo@a.example",
    "me@a.example",
    "🙂",
    "<br/>",
    "\r\n\t",
]


@given(words, st.lists(st.sampled_from(NOISE), min_size=6, max_size=6), st.booleans())
def test_noise_between_words_changes_nothing(words, noise, reposted):
    post = " ".join(f"{word} {extra}" for word, extra in zip(words, noise, strict=False))
    assert clean(["RT @cy: " * reposted + post]).to_pylist() == [" ".join(words)]


@given(st.text("aeZé&'\" ,.ñ", max_size=20))
def test_a_post_is_the_same_however_it_was_stored(text):
    stored = [text, html.escape(text), f"<p>{html.escape(text)}</p>", normalize("NFD", text)]
    assert len(set(clean(stored).to_pylist())) == 1


@given(posts)
def test_what_is_left_is_one_printable_line_or_nothing(texts):
    cleaned = clean(texts).to_pylist()
    assert len(cleaned) == len(texts)
    for text in cleaned:
        assert text == text.strip(" ")
        assert not re.search(r"[\x00-\x1f\x7f-\x9f]|  |https?://\w", text)
