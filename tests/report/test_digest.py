from dataclasses import replace
from html import unescape

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from stored_job import STORED

from undersong.nightly.digest import digest, digest_markdown
from undersong.store.result import Result
from undersong.store.summary import Findings, Signal


@given(st.text("ab1 \\`*_~[]()<>&;|#$@!.:/-+=\n", min_size=1))
@example("![x](https://example.com/x.png) <b>www.example.com</b> &amp;")
def test_a_name_stays_text_in_markdown(name):
    summary = Result(STORED / "current").summary
    summary = replace(summary, findings=Findings(signals=[Signal("new", 3, name, 9, 8, 0.05)]))
    headline, news = (" ".join(line.split()) for line in digest(summary))
    html = MarkdownIt().enable(["strikethrough", "table"]).render(digest_markdown(summary))
    assert html.count("<") == 6
    assert unescape(html) == f"<h3>{headline}</h3>\n<ul>\n<li>{news}</li>\n</ul>\n"
