import json
import pickle
import random

from hypothesis import given
from hypothesis import strategies as st

from undersong import TopicModel
from undersong.text.own_words import learn_own_words
from undersong.text.tokens import tokenize

NAME = "蒿俊闵"
COMMON = "记者 球队 比赛 今天 教练 表示 希望 餐厅 行李 城市 学生 医生 公司 市场 电影 音乐".split()


def synthetic_headlines(insert):
    chance = random.Random(0)
    return [
        "".join(chance.sample(COMMON, 2) + [insert] * (n % 10 == 0) + chance.sample(COMMON, 2))
        for n in range(300)
    ]


def test_a_name_is_learned_whole_and_its_parts_are_not():
    assert tokenize([NAME]).to_lists() == [list(NAME)]
    assert learn_own_words(synthetic_headlines(NAME), set()) == {NAME}


def test_whole_words_and_stop_words_are_not_joined():
    assert not learn_own_words(synthetic_headlines("政府部门"), set())
    assert not learn_own_words(synthetic_headlines("政府的"), {"的"})
    assert not learn_own_words(synthetic_headlines("了吗"), {"了", "吗"})


def test_a_saved_or_copied_model_reads_the_name_as_one_keyword(tmp_path):
    model = TopicModel("kmeans-tfidf", 8, language="zh").fit(synthetic_headlines(NAME))
    assert any(NAME in keywords for keywords in model.topics_.keywords)
    assert not set(NAME) & set(model.vocabulary_)
    model.save(tmp_path)
    for copy in (TopicModel.load(tmp_path), pickle.loads(pickle.dumps(model))):
        assert copy.predict([NAME]) == model.predict([NAME]) != -1


def test_a_model_of_format_1_has_no_words_of_its_own(tmp_path):
    TopicModel("kmeans-tfidf", 8, language="zh").fit(synthetic_headlines(NAME)).save(tmp_path)
    description = json.loads((file := tmp_path / "model.json").read_bytes())
    languages = description.pop("lexicon")["languages"]
    file.write_text(json.dumps(description | {"format_version": 1, "languages": languages}))
    assert TopicModel.load(tmp_path).predict([NAME]) == -1


@given(st.lists(st.text("蒿俊闵记者的カタ ，a1", max_size=12), max_size=30))
def test_joining_loses_no_character_and_ignores_the_order_of_texts(texts):
    own_words = learn_own_words(texts, {"的"})
    assert own_words == learn_own_words(texts[::-1], {"的"})
    joined, apart = (tokenize(texts, some).to_lists() for some in (own_words | {"蒿俊"}, set()))
    assert list(map("".join, joined)) == list(map("".join, apart))
