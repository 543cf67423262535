import numpy as np

from undersong.models.grouping.describe import group_words
from undersong.text.lexicon import Lexicon
from undersong.text.tokens import tokenize
from undersong.text.vocabulary import build_corpus, build_vocabulary
from undersong.topics.keywords import choose_keywords


def keywords_of(*groups):
    texts = [text for group in groups for text in group * 5]
    labels = np.repeat(np.arange(len(groups)), [5 * len(group) for group in groups])
    words = tokenize(texts)
    lemmas = Lexicon(["en"]).lemmas(words.words)
    corpus = build_corpus(texts, words, lemmas, build_vocabulary(words, lemmas))
    weights = group_words(corpus.lemmas, labels, len(groups))
    return choose_keywords(weights, corpus, labels)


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
