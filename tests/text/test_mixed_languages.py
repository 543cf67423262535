from undersong.settings.model import ModelSettings
from undersong.text.clean import clean
from undersong.text.sample import draw_sample
from undersong.topics.training import encoder_for

ENGLISH = [f"The weather will be much colder in the mountains on day {n}" for n in range(194)]


def lemmas_of(synthetic, language):
    sample = draw_sample(clean(synthetic + ENGLISH[:20]), language)
    corpus = sample.corpus(sample.vocabulary())
    found = dict(zip(corpus.texts, corpus.lemmas.to_lists(), strict=True))
    return [found[text] for text in synthetic]


def test_a_stop_word_is_dropped_only_from_the_language_that_it_is_one_in():
    assert lemmas_of(["Soldiers die in the war", "Die Mannschaft war müde"], "en,de") == [
        ["soldiers", "die", "war"],
        ["mannschaft", "müde"],
    ]


def test_a_word_has_the_lemma_of_its_own_language():
    synthetic = ["They find rain in the forest", "Wir finden keinen Regen"]
    assert lemmas_of(synthetic, "de,en")[0] == ["find", "rain", "forest"]


def test_a_quoted_language_loses_its_stop_words_too():
    assert lemmas_of(["Концерт группы the Doors в субботу"], "en,ru")[0].count("the") == 0


def test_russian_keeps_its_subjects_and_drops_every_form_of_a_stop_word():
    assert lemmas_of(["Россия и война, которую ведут своими деньгами"], "ru")[0][:2] == [
        "россия",
        "война",
    ]
    assert lemmas_of(["Погода, которую каждому своими"], "ru") == [["погода"]]


def test_a_small_minority_has_its_stop_words_but_does_not_choose_the_encoder():
    russian = [f"Завтра в горах будет очень холодная погода, это день {n}" for n in range(6)]
    russian[0] += " и снегопад"
    sample, english = (draw_sample(clean(texts), "auto") for texts in (ENGLISH + russian, ENGLISH))
    assert sample.lexicon.languages == ["en", "ru"]
    assert not {"будет", "очень", "это"} & set(sample.vocabulary().words)
    assert "снегопад" in sample.vocabulary().words
    assert encoder_for(sample, ModelSettings()).name == encoder_for(english, ModelSettings()).name
