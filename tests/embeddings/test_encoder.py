import numpy as np
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import StaticEmbedding
from tokenizers import Tokenizer, models, pre_tokenizers

from undersong import TopicModel
from undersong.embeddings.encoder import SentenceEncoder


def test_a_static_encoder_embeds_and_teaches(feed, tmp_path):
    words = ["?", *sorted(set(" ".join(feed.text).split()))]
    tokenizer = Tokenizer(models.WordLevel({word: row for row, word in enumerate(words)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    table = np.random.default_rng(0).normal(size=(len(words), 16)).astype(np.float32)
    SentenceTransformer(modules=[StaticEmbedding(tokenizer, table)]).save(str(tmp_path))

    vectors = SentenceEncoder(str(tmp_path))([f"{words[5]} {words[9]}", ""])
    both = table[5] + table[9]
    np.testing.assert_allclose(vectors, [both / np.linalg.norm(both), np.zeros(16)], atol=1e-6)
    assert len(TopicModel(n_topics=4, encoder=tmp_path).fit(feed.text).topics_) == 4
