"""Synthetic posts on three subjects: every pairing of an opening and an ending."""

from itertools import product

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from undersong import TopicModel
from undersong.embeddings.encoder import MULTILINGUAL

PHRASES = {
    "de": [
        ("Mein Koffer ist |Die Koffer sind |Der schwere Koffer ist |Unser Gepäck und der Koffer sind ", "am Flughafen verloren gegangen|nach dem Flug nicht angekommen|beim Fliegen beschädigt worden|am Gepäckband verschwunden"),
        ("Die Suppe ist |Die Suppen im Restaurant sind |Das Essen und die Suppe sind |Die Suppe vom Koch ist ", "sehr lecker gewürzt|leider kalt und versalzen|frisch mit Gemüse gekocht|zum Mittagessen köstlich"),
        ("Die Mannschaft hat |Unsere Mannschaften haben |Die junge Mannschaft hat |Der Stürmer der Mannschaft hat ", "das Fußballspiel gewonnen|drei Tore geschossen|im Stadion das Finale erreicht|einen Elfmeter verschossen"),
    ],
    "es": [
        ("Mi maleta |Una de las maletas |La maleta grande |La maleta con mi equipaje ", "se perdió en el aeropuerto|no llegó con el vuelo|se rompió en el avión|desapareció de la cinta de equipaje"),
        ("La sopa |Una de las sopas del restaurante |La sopa de la cena |La sopa del cocinero ", "estaba muy sabrosa|llegó fría y salada|se cocina con verduras|es una comida deliciosa"),
        ("El equipo |Uno de los equipos |Nuestro equipo de fútbol |El delantero del equipo ", "ganó el partido de ayer|marcó tres goles|jugó la final en el estadio|falló un penalti"),
    ],
    "zh": [
        ("我的行李|我们的行李|托运的行李|那件很重的行李", "在机场丢了|没有跟航班一起到达|在飞机上被摔坏了|在机场被别人拿走了"),
        ("这家餐厅的面条|餐厅的饺子|那个餐厅的晚饭|学校餐厅的米饭", "非常好吃|味道太咸了|做得很香很新鲜|又便宜又美味"),
        ("我们的球队|这支足球球队|年轻的球队|去年的冠军球队", "赢了昨天的比赛|在比赛中进了三个球|在体育场踢进了决赛|罚丢了一个点球"),
    ],
    "ja": [
        ("私の荷物が|預けた荷物が|大きな荷物が|旅行の荷物が", "空港でなくなりました|飛行機で届きませんでした|空港で壊れていました|別の便に積まれました"),
        ("この店の料理は|レストランの料理は|夕食の料理は|母の料理は", "とても美味しかったです|味が濃すぎました|野菜が新鮮でした|スープが最高です"),
        ("私たちのチームが|サッカーのチームが|若いチームが|地元のチームが", "昨日の試合に勝ちました|ゴールを三つ決めました|決勝の試合に進みました|リーグで優勝しました"),
    ],
}  # fmt: skip
KEYWORDS = {
    "de": "koffer suppe mannschaft",
    "es": "maleta sopa equipo",
    "zh": "行李 餐厅 球队",
    "ja": "荷物 料理 チーム",
}
NOT_KEYWORDS = {
    "die",
    "der",
    "ist",
    "suppen",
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
        for start, end in product(*(p.split("|") for p in pair))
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
