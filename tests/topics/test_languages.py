import tomllib
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from undersong import TopicModel
from undersong.embeddings.encoder import MULTILINGUAL

PHRASES = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text("utf-8"))
KEYWORDS = {
    "de": "koffer eintopf mannschaft",
    "es": "maleta sopa equipo",
    "zh": "行李 餐厅 球队",
    "ja": "荷物 料理 チーム",
}
NOT_KEYWORDS = {
    "die",
    "der",
    "ist",
    "eintöpfe",
    "la",
    "el",
    "las",
    "maletas",
    "的",
    "了",
    "我们",
    "の",
    "が",
    "した",
    "です",
}


def posts(language):
    texts = [
        start + end
        for pair in PHRASES[language]
        for start, end in product(*(p.split("|") for p in pair.values()))
    ]
    return texts, np.repeat(range(3), 16)


@pytest.mark.parametrize("language", PHRASES)
def test_a_feed_in_another_language_needs_no_options(language):
    texts, subjects = posts(language)
    model = TopicModel(n_topics=3).fit(texts)
    assert model.languages_ == [language]
    assert adjusted_rand_score(subjects, model.labels_) > 0.9
    assert {words[0] for words in model.top_words()} == set(KEYWORDS[language].split())
    assert not NOT_KEYWORDS & set(model.vocabulary_)


def test_a_mixed_feed_is_grouped_by_subject_and_not_by_language(tmp_path):
    texts, subjects = (np.concatenate(part) for part in zip(*map(posts, PHRASES), strict=True))
    model = TopicModel(n_topics=3).fit(texts)
    assert set(model.languages_) == set(PHRASES)
    assert adjusted_rand_score(subjects, model.labels_) > 0.9
    assert not NOT_KEYWORDS & set(model.vocabulary_)
    model.save(tmp_path)
    assert TopicModel.load(tmp_path).encoder == MULTILINGUAL
