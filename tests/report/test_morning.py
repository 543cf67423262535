"""The morning report, as a reader uses it in Chromium."""

from datetime import date

import pandas as pd
import pytest
from playwright.sync_api import expect
from published import MARKUP, publish, topic_of, week

from undersong.store.stories import write_stories

expect.set_options(timeout=30_000)
ARABIC, CHINESE = "تأخير الحافلات", "公交车又晚点了" * 12


def happened(date, state, other=None):
    return {"date": f"2026-03-{date:02}", "state": state, "other": other}


@pytest.fixture(scope="module")
def posts():
    posts = week()[1]
    return posts.assign(text=posts.text.mask(posts.label == "blackout", posts.text + MARKUP))


@pytest.fixture(scope="module")
def report(posts, tmp_path_factory):
    buses, rent, blackout = map(topic_of, ["buses", "rent", "blackout"])
    names = {blackout: MARKUP, buses: ARABIC, rent: CHINESE, topic_of("food"): "Cafés"}
    ended = [happened(2, "new"), happened(8, "merged", buses)]
    ledger = {
        rent: {"history": [happened(4, "split", buses)]},
        40: {"name": "trams", "state": "merged", "history": ended},
    }
    folder, muted = tmp_path_factory.mktemp("result"), [topic_of("football")]
    return publish(folder, posts, names=names, muted=muted, ledger=ledger)


def shown_ids(page):
    return [int(text) for text in page.locator("#rows .id:visible").all_inner_texts()]


def test_it_leads_with_the_new_topic_and_needs_no_script_for_that(visit, report, posts):
    page = visit(report, java_script_enabled=False)
    day = posts[posts.time >= "2026-03-08"]
    story = day[day.topic == topic_of("blackout")]
    assert page.inner_text("h1").startswith("1 new topic")
    card = page.locator(".signal.new")
    assert f"{len(story)} posts by {story.author.nunique()} authors" in card.inner_text()
    assert card.locator("strong").inner_text() == f"{len(story) / len(day):.1%}"
    assert len(set(card.locator("li").all_text_contents()) & set(story.text)) == 3
    sizes = posts.topic.value_counts().drop([-1, topic_of("football")])
    assert sizes[shown_ids(page)].tolist() == sizes.tolist()
    assert "trams: merged into " + ARABIC in page.inner_text(".asides")
    run = " ".join(page.inner_text("#run").split())
    for fact in ["Duplicates 4", "no time: 3", "(NPMI) 0.125 0.250", "Train 2.5 s", "zzyzx"]:
        assert fact in run


def test_search_sorting_and_drill_down_by_keyboard(visit, report, posts):
    page = visit(report)
    every = shown_ids(page)
    for query, label in [("CAFES", "food"), ("晚点", "rent"), ("الحافلات", "buses")]:
        page.fill("#search", query)
        assert shown_ids(page) == [topic_of(label)]
    assert page.inner_text("#found") == "1 of 14 topics"

    buses = page.locator(f"#topic-{topic_of('buses')}")
    buses.locator("summary").press("Enter")
    assert set(buses.locator(".quotes li").all_text_contents()) < set(posts.text)
    lineage = buses.locator(".log").inner_text().split("\n")
    assert lineage[1::2] == ["first seen", f"{CHINESE} split from it", "took in trams"]
    expect(buses.locator(".chart canvas").first).to_be_visible()

    buses.locator(".log a").press("Enter")  # to a topic that the search hides
    expect(page.locator(f"#topic-{topic_of('rent')}[open] > summary")).to_be_focused()
    assert shown_ids(page) == every
    for order in (sorted(every), sorted(every, reverse=True)):
        page.press("[data-sort=id]", "Enter")
        assert shown_ids(page) == order
    page.press("[data-sort=move]", "Enter")
    assert shown_ids(page)[0] == topic_of("blackout")


def test_charts_show_posts_and_names_literally(visit, report, posts):
    page = visit(report)
    label = page.locator(f"#map-chart a[href='#topic-{topic_of('blackout')}']")
    assert label.locator("bdi").text_content() == MARKUP
    label.scroll_into_view_if_needed()
    box = label.bounding_box()
    label.evaluate("node => node.style.pointerEvents = 'none'")
    label.hover(force=True)
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 + 1)
    name, text = page.locator(".tip p").all_text_contents()
    assert name == MARKUP
    assert text.endswith(MARKUP)
    assert text in set(posts.text)
    assert page.locator("img").count() == 0

    page.press("#trends-chart", "ArrowRight")
    name, date, counts = page.locator(".tip p").all_text_contents()
    topic = page.locator("#rows > details", has=page.locator(".what b").get_by_text(name))
    day = posts[posts.time < "2026-03-03"]
    size = (day.topic == int(topic.locator(".id").inner_text())).sum()
    assert (date, counts) == ("2 Mar 2026", f"{size} of {len(day)} posts, {size / len(day):.1%}")

    page.click("[data-measure=share]")
    page.click("[data-zoom='1.6']")
    expect(label).to_be_visible()
    label.press("Enter")
    expect(page.locator(f"#topic-{topic_of('blackout')}")).to_have_attribute("open", "")


def test_it_fits_a_phone_and_follows_its_colour_scheme(visit, report):
    phone = {"viewport": {"width": 340, "height": 700}, "is_mobile": True, "has_touch": True}
    page = visit(report, color_scheme="dark", **phone)
    page.tap(f"#topic-{topic_of('rent')} summary")
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    expect(page.locator(f"#topic-{topic_of('buses')} .what b")).to_have_css("direction", "rtl")
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 19, 25)")
    page.emulate_media(color_scheme="light")
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 245, 241)")
    expect(page.locator("#map-chart canvas").first).to_be_visible()


def test_a_muted_topic_is_nowhere_and_a_result_has_one_page(report, posts, tmp_path):
    muted = posts[posts.topic == topic_of("football")]
    name = week()[0].topics.names[topic_of("football")]
    assert not [text for text in [name, *muted.text] if text in report.read_text()]
    assert (
        publish(tmp_path, posts[:300]).read_bytes() == publish(tmp_path, posts[:300]).read_bytes()
    )


def test_the_copy_without_quotes_holds_no_post_and_still_works(report, posts, visit):
    copy = report.with_name("report-without-quotes.html")
    beginnings = {text[:25] for text in posts.text if text[:25].replace(" ", "").isalpha()}
    assert sum(text in report.read_text() for text in beginnings) > 100
    assert not [text for text in beginnings if text in copy.read_text()]
    page = visit(copy)
    assert page.locator("#rows > details").count() == 14
    for chart in ("#trends-chart", "#map-chart"):
        page.locator(chart).scroll_into_view_if_needed()
        expect(page.locator(f"{chart} canvas").first).to_be_visible()


REFUSAL = {
    "gate": {"verdict": "refused", "reason": "There are no posts on 2026-03-09."},
    "window": ["2026-03-09", "2026-03-09"],
    "metrics": {},
}
JUMP = {"feed_change": True, "feed_change_reason": "The feed's volume changed."}
ODD_NIGHTS = {
    "no times": (lambda p: p[:90].assign(time=p.time.mask(p.topic < 99)), {}, "15 topics in 90"),
    "one topic, no authors": (
        lambda p: p.assign(author=pd.NA),
        {"muted": range(14)},
        "1 new topic",
    ),
    "one post": (lambda p: p[p.topic >= 0][:1], {}, "15 topics in 1 post"),
    "no topics found": (lambda p: p.assign(topic=-1), {}, "No post of this day has a topic"),
    "all muted": (lambda p: p, {"muted": range(15)}, "0 topics in 1,500"),
    "empty": (lambda p: p[:0], REFUSAL, "No posts on this day"),
    "refused": (lambda p: p[::20], REFUSAL, "refused. There are no posts on 2026-03-09."),
    "missing days": (
        lambda p: p[p.time.dt.day.isin([2, 5, 6])][::5],
        JUMP,
        "The feed's volume changed.",
    ),
}


def test_odd_nights_still_have_a_page(visit, tmp_path):
    page = None  # one tab for all, which is much quicker
    for night, (change, facts, expected) in ODD_NIGHTS.items():
        report = publish(tmp_path, change(week()[1]), **facts)
        page = visit(report, page)
        assert expected in page.inner_text("#changes"), night
        assert not {"nan", "nan%", "None", "NaN"} & set(page.inner_text("main").split()), night


def test_the_days_stories_come_first_with_their_hours_and_stay_text(visit, tmp_path):
    posts = week()[1]
    is_in = (posts.topic == topic_of("blackout")) & (posts.time >= "2026-03-08")
    posts = posts.assign(story=pd.Series(7, posts.index, "Int64").where(is_in), is_copy=is_in)
    posts.to_parquet(tmp_path / "assignments.parquet")
    found = {"story": 7, "name": MARKUP, "keywords": [], "state": "new", "examples": ["Lights out"]}
    found |= {"began": posts.time[is_in].min(), "last_day": date(2026, 3, 8), "posts": 1}
    write_stories(tmp_path, pd.DataFrame([found]), "UTC")
    headline = {"story": 7, "name": MARKUP, "state": "new", "posts": 30, "authors": 28}
    page = visit(publish(tmp_path, posts, stories=[headline | {"topic": None, "is_copies": True}]))
    card = page.locator("#changes .card").first
    assert page.inner_text("h1") == "1 story"
    assert card.locator("h2").inner_text() == f"Copies {MARKUP}"
    assert "30 posts by 28 accounts" in card.inner_text()
    assert card.locator("i[style]").count() == posts.time[is_in].dt.hour.nunique()
    assert card.locator("li").all_inner_texts() == ["Lights out"]
    assert "Lights out" not in (tmp_path / "report-without-quotes.html").read_text()
