import random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from undersong.core.corpus import Tokens
from undersong.text.clean import clean
from undersong.text.lexicon import Lexicon
from undersong.text.sample import training_texts
from undersong.text.tokens import tokenize
from undersong.text.vocabulary import build_corpus, build_vocabulary


def prepare(texts):
    words = tokenize(texts)
    lemmas = (lexicon := Lexicon(["en"])).lemmas(words.words)
    return build_corpus(texts, words, lemmas, build_vocabulary(words, lemmas), lexicon)


def test_lemmas_keep_word_order_and_lose_stop_words():
    corpus = prepare(["The bags were delayed for 2hrs", "a delay of my bag", "the bag's bill"])
    assert corpus.lemmas.to_lists() == [["bag", "delay"], ["delay", "bag"], ["bag", "bill"]]
    assert corpus.words.to_lists()[0][:3] == ["the", "bags", "were"]


def test_a_lemma_that_nobody_writes_is_shown_as_written():
    assert set(prepare(["united uses aws"]).lemmas.words) == {"united", "uses", "aws"}


def test_copies_train_once_in_an_order_that_ignores_row_order():
    texts = [f"post {n}" for n in range(50)]
    shuffled = random.Random(0).sample([*texts * 3, "RT @a: post 1", "🙂"], 152)
    assert training_texts([clean(shuffled[:7]), clean(shuffled[7:])]) == training_texts(
        [clean(texts)]
    )
    assert sorted(training_texts([clean(shuffled)])) == sorted(texts)


@given(st.lists(st.lists(st.sampled_from("abcd"), max_size=5), min_size=1), st.data())
def test_tokens_behave_like_lists(texts, data):
    tokens = Tokens.from_lists(texts)
    rows = data.draw(st.lists(st.integers(0, len(texts) - 1)))
    assert tokens.take(np.array(rows, dtype=int)).to_lists() == [texts[row] for row in rows]
    assert tokens.counts().toarray().tolist() == [[t.count(w) for w in tokens.words] for t in texts]
    only_a = tokens.recode(np.array([0 if w == "a" else -1 for w in tokens.words]), ["a"])
    assert only_a.to_lists() == [["a"] * text.count("a") for text in texts]
