"""The comparison's page, and a model in a notebook."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from published import MARKUP, week

from undersong import InputError, TopicModel
from undersong.comparing.leaderboard import leaderboard
from undersong.core.vocabulary import Vocabulary, WordVectors
from undersong.report.comparison import write_comparison

expect.set_options(timeout=30_000)
WORDS = [MARKUP, *(f"word{number}" for number in range(1, 40))]
NMI = {("etm", "frozen"): 0.4, ("etm", "finetune"): 0.6, ("lda", "none"): 0.2}


def compare(folder, runs, found=True):
    runs = pd.DataFrame(runs).assign(mlflow_run_id="0")
    runs.to_parquet(folder / "runs.parquet")
    leaderboard(runs).to_parquet(folder / "leaderboard.parquet")
    topics = {variant: [WORDS[n : n + 5], WORDS[20:25]] for n, variant in enumerate(NMI)}
    vectors = WordVectors(np.random.default_rng(0).normal(size=(40, 8)), np.full(40, found))
    write_comparison(folder, topics, Vocabulary(WORDS, WORDS), vectors)
    return folder / "report.html"


def test_a_comparison_ranks_sorts_and_maps_words(visit, tmp_path):
    runs = [
        {"model": model, "embeddings": mode, "seed": seed, "error": None, "nmi": nmi + seed / 10}
        | {"npmi": -nmi / 2, "diversity": 0.9, "fit_seconds": 10 * nmi, "perplexity": None}
        for (model, mode), nmi in NMI.items()
        for seed in (0, 1)
    ]
    failure = {"model": "ctm", "embeddings": "none", "seed": 0, "error": MARKUP}
    page = visit(compare(tmp_path, [*runs, failure]))
    assert page.inner_text("h1") == "etm finetune leads with NMI 0.650"
    assert page.text_content(".notice li") == f"ctm, seed 0: {MARKUP}"
    modes = page.locator(".modes tbody tr").first
    assert modes.locator("td").all_text_contents() == ["0.450 ±0.071", "0.650 ±0.071"]
    page.click("[data-sort=fit_seconds]")
    by_speed = ["lda", "etm frozen", "etm finetune"]
    assert page.locator("#leaderboard tbody th").all_inner_texts() == by_speed
    for chart in ("time", "diversity"):
        assert page.locator(f"#{chart}-chart .labels span").all_inner_texts() == by_speed[::-1]
    page.select_option("#variant", "etm frozen")
    expect(page.locator("#words-chart .g1")).to_have_text(WORDS[:5])
    page.select_option("#topic", index=1)
    expect(page.locator("#words-chart .g1")).to_have_text(WORDS[20:25])


def test_a_comparison_of_one_run_without_labels_or_vectors(visit, tmp_path):
    run = {"model": "lda", "embeddings": "none", "seed": 0, "error": None}
    run |= {"npmi": 0.0, "diversity": 1.0, "fit_seconds": 0.0}
    page = visit(compare(tmp_path, [run], found=False))
    assert page.inner_text("h1") == "lda leads with NPMI 0.000"
    assert page.locator("#modes, #words").count() == 0


@pytest.fixture(scope="module")
def model():
    return TopicModel("kmeans-tfidf", 6).fit(week()[1].text)


def test_a_notebook_shows_the_topics_and_each_chart(model, visit, tmp_path):
    posts = week()[1][::5]
    texts, times = posts.text + MARKUP, posts.time.dt.tz_convert("Etc/GMT+12")
    pages = [
        model.plot_map(texts),
        model.plot_trends(texts.tolist(), times.set_axis(posts.id)),
        model.plot_groups(texts),
        model.report(posts.text, posts.time.astype("str").tolist(), posts.author),
    ]
    cells = [model._repr_mimebundle_()["text/html"], *(page._repr_html_() for page in pages)]
    (tmp_path / "notebook.html").write_text('<meta charset="utf-8">' + "".join(cells))
    page = visit(tmp_path / "notebook.html", viewport={"width": 1000, "height": 3400})
    assert sorted(page.locator("td b").all_inner_texts()) == sorted(model.topics_.name)
    on_map, trends, groups, report = (page.frame_locator("iframe").nth(n) for n in range(4))
    expect(on_map.locator(".labels > span")).to_have_count(6)
    expect(trends.locator(".labels > span").first).to_be_visible()
    trends.locator(".chart").press("ArrowRight")
    expect(trends.locator(".tip")).to_contain_text("1 Mar 2026")  # in the times' own zone
    expect(groups.locator(".bars li")).to_have_count(6)
    report.locator(".groups a[href='#topic-3']").press("Enter")
    expect(report.locator("#topic-3")).to_have_attribute("open", "")


def test_an_unfitted_model_shows_its_parameters():
    assert "n_topics" in TopicModel(n_topics=7)._repr_html_()


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["2026-03-02"], "2 texts and 1 times"),
        ([1772409600, 1772496000], "Pass times as datetimes"),
        (["02/03/2026", "03/03/2026"], "Pass times as datetimes"),
        (["2026-03-02", None], "two days or more"),
    ],
)
def test_times_that_cannot_be_drawn_are_refused(model, times, message):
    with pytest.raises(InputError, match=message):
        model.plot_trends(["The bus is late", "The bins are full"], times)
