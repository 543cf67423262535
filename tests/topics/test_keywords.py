import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from undersong import TopicModel
from undersong.core.corpus import Tokens
from undersong.core.topics import same_stem, top_word_ids
from undersong.models.grouping.describe import group_words
from undersong.text.clean import as_column, clean
from undersong.text.hashtags import Hashtags, find_hashtags
from undersong.text.lexicon import Lexicon
from undersong.text.tokens import tokenize
from undersong.text.vocabulary import build_corpus, build_vocabulary
from undersong.topics.keywords import choose_keywords


def keywords_of(*groups):
    posts = as_column([text for group in groups for text in group * 5])
    texts = clean(posts).to_pylist()
    labels = np.repeat(np.arange(len(groups)), [5 * len(group) for group in groups])
    words = tokenize(texts)
    lemmas = (lexicon := Lexicon(["en"])).lemmas(words.words)
    corpus = build_corpus(texts, words, lemmas, build_vocabulary(words, lemmas), lexicon)
    weights = group_words(corpus.lemmas, labels, len(groups))
    distinct = sorted(set(texts))
    tags = dict(zip(distinct, find_hashtags(distinct, [(posts, clean(posts))]), strict=True))
    hashtags = Hashtags.of(corpus, map(tags.get, texts), lexicon)
    return choose_keywords(weights, corpus, labels, hashtags)


def test_keywords_are_particular_lemmas_and_phrases_with_no_near_duplicates():
    service, booking = keywords_of(
        [
            "acme has bad customer service",
            "the customer service at acme",
            "acme lost the bags",
            "my bag at acme",
        ],
        [
            "acme is where i book",
            "my booking at acme",
            "a booking with acme for seats",
            "acme has a seat",
        ],
    )
    assert {"customer service", "bag"} <= set(service)
    assert not {"customer", "service", "bags", "the", "acme", "seat"} & set(service)
    assert len({"book", "booking"} & set(booking)) == 1


def test_words_with_a_stop_word_between_them_are_no_phrase():
    assert set(keywords_of(["hold for an hour"], ["cold food"])[0]) == {"hold", "hour"}


def test_a_hashtag_stays_whole_in_its_commonest_spelling():
    game, _ = keywords_of(
        ["#RuinADinnerInOnePhrase soup", "#RuinADinnerInOnePhrase cats", "#ruinadinnerinonephrase"],
        ["late train"],
    )
    assert game[0] == "#RuinADinnerInOnePhrase"
    assert set(game[1:]) == {"soup", "cats"}


def test_a_word_is_a_hashtag_only_in_the_topics_that_mostly_write_it_so():
    rally, news, _ = keywords_of(
        ["#Acme rally", "#Acme crowd", "cheer acme"],
        ["profit of #Acme", "sales at acme", "acme and shares"],
        ["late train"] * 6,
    )
    assert "#Acme" in rally
    assert "acme" not in rally
    assert "acme" in news
    assert "#Acme" not in news


def test_a_tag_is_not_shown_beside_the_same_word():
    airline, _ = keywords_of(["#AirAcme", "on airacme"], ["late train"])
    assert airline in (["#AirAcme"], ["airacme"])


def test_a_tag_of_stop_words_is_a_keyword_where_it_is_particular():
    march, train = keywords_of(
        ["#MeToo march #now", "#MeToo story #1"], ["late train #now", "slow train"] * 2
    )
    assert march[0] == "#MeToo"
    assert not {"#now", "#1"} & {*march, *train}


def test_a_fitted_model_is_named_by_hashtags_whatever_the_order_of_rows():
    dishes, towns = "soup stew pie cake rice".split(), "paris rome oslo lima cairo".split()
    synthetic = [
        f"{tag} {first} and {second}"
        for tags, words in [(["#BadDinner", "#Bad_Dinner"], dishes), (["#DreamTrip"], towns)]
        for tag in tags
        for first in words
        for second in words
    ]
    forwards, backwards = (
        TopicModel("kmeans-tfidf", 2).fit(posts).topics_ for posts in (synthetic, synthetic[::-1])
    )
    assert forwards.equals(backwards)
    assert {name.split(", ")[0] for name in forwards.name} == {"#Bad_Dinner", "#DreamTrip"}


@given(
    st.lists(st.lists(st.integers(-2, 2), min_size=6, max_size=6), min_size=1), st.integers(0, 8)
)
def test_top_words_are_the_start_of_a_stable_sort(rows, n):
    weights = np.array(rows, np.float32)
    assert (top_word_ids(weights, n) == np.argsort(-weights, kind="stable")[:, :n]).all()


SYNTHETIC_WORDS = st.sampled_from("book booking seat bag gate crew late".split())


@given(st.lists(st.tuples(st.lists(SYNTHETIC_WORDS, min_size=1), st.integers(0, 3)), min_size=1))
def test_any_grouping_gets_shares_with_one_word_of_each_stem(labelled):
    texts, labels = zip(*labelled, strict=True)
    lemmas = Tokens.from_lists(texts)
    for row in group_words(lemmas, np.array(labels), 4):
        assert row.min() >= 0
        assert round(row.sum(), 4) in (0, 1)
        words = [lemmas.words[word] for word in np.flatnonzero(row)]
        assert not any(same_stem(a, b) for a in words for b in words if a != b)
