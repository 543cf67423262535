import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import (
    Dense,
    Pooling,
    StaticEmbedding,
    Transformer,
)
from tokenizers import Tokenizer, models, pre_tokenizers

from undersong import TopicModel
from undersong.embeddings.checkpoint import Checkpoint
from undersong.embeddings.encoder import ENGLISH, MULTILINGUAL, SentenceEncoder
from undersong.embeddings.quantised import QuantisedNetwork
from undersong.embeddings.torch_network import TorchNetwork

TEXTS = ["my bag is lost", "", "Где мой багаж?", "航班取消了", "the flight was late again " * 60]


def cosines(name):
    ours = QuantisedNetwork(Checkpoint.find(name))(TEXTS)
    return (ours * TorchNetwork(name, "cpu")(TEXTS)).sum(axis=1)


def synthetic_encoder(folder, family, pooling="mean", more=()):
    tokenizer = transformers.AutoTokenizer.from_pretrained(Checkpoint.find(ENGLISH).folder)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "max_position_embeddings": 200}
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer), num_hidden_layers=2, num_attention_heads=4, **sizes
    )
    torch.manual_seed(0)
    network = transformers.AutoModel.from_config(config)
    for name, weights in network.named_parameters():  # as made, most of them hardly matter
        if "LayerNorm" not in name:
            torch.nn.init.normal_(weights, std=2 if "relative" in name else 0.1)
    network.save_pretrained(folder / "parts")
    tokenizer.save_pretrained(folder / "parts")
    modules = [Transformer(str(folder / "parts")), Pooling(64, pooling), *more]
    SentenceTransformer(modules=modules).save(str(folder / "whole"))
    return str(folder / "whole")


@pytest.mark.parametrize("name", [ENGLISH, MULTILINGUAL])
def test_the_default_encoders_agree_with_torch(name):
    assert cosines(name).min() > 0.97


@pytest.mark.parametrize("pooling", ["mean", "cls"])
@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "mpnet"])
def test_each_family_agrees_with_torch(tmp_path, family, pooling):
    assert cosines(synthetic_encoder(tmp_path, family, pooling)).min() > 0.998


def test_an_encoder_with_further_layers_is_run_whole(tmp_path):
    name = synthetic_encoder(tmp_path, "bert", more=[Dense(64, 8)])
    assert SentenceEncoder(name)(TEXTS).shape == (len(TEXTS), 8)


def test_a_vector_does_not_depend_on_the_other_texts(feed):
    texts = feed.text[:300].tolist()
    together = SentenceEncoder(ENGLISH)(texts)
    alone = np.concatenate([SentenceEncoder(ENGLISH)([text]) for text in texts[:20]])
    np.testing.assert_array_equal(alone, together[:20])


def test_embedding_loads_no_torch_and_starts_no_telemetry():
    script = (
        "import os, sys; from undersong.embeddings.encoder import *\n"
        "def check(event, details):\n"
        "    if event == 'import' and details[0] == 'onnxruntime':\n"
        "        print(os.environ.get('ORT_DISABLE_TELEMETRY'))\n"
        "os.environ.pop('ORT_DISABLE_TELEMETRY', None); sys.addaudithook(check)\n"
        "SentenceEncoder(ENGLISH, 'cpu')(['a text']); print('torch' in sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.split() == ["1", "False"]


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
