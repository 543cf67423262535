from html import unescape

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from undersong.nightly.digest import digest, digest_markdown


@given(st.text("ab1 \\`*_~[]()<>&;|#$@!.:/-+=\n", min_size=1))
@example("![x](https://example.com/x.png) <b>www.example.com</b> &amp;")
def test_a_name_stays_text_in_markdown(name):
    signal = {"signal": "new", "name": name, "topic": 3, "posts": 9, "authors": 8, "share": 0.05}
    summary = {"date": "2026-03-08", "topics": 4, "rows": {"posts": 180}, "signals": [signal]}
    summary |= {"gate": {"verdict": "accepted"}, "feed_change": False}
    headline, news = (" ".join(line.split()) for line in digest(summary))
    html = MarkdownIt().enable(["strikethrough", "table"]).render(digest_markdown(summary))
    assert html.count("<") == 6
    assert unescape(html) == f"<h3>{headline}</h3>\n<ul>\n<li>{news}</li>\n</ul>\n"
