"""How well Undersong's models group labelled corpora."""

import random
import re
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel
from sklearn.metrics import roc_auc_score

from benchmarks.contenders import remember_embeddings
from benchmarks.inputs import corpus, corpus_file
from benchmarks.timing import Lines, race, undersong
from undersong import TopicModel
from undersong.core.corpus import Tokens
from undersong.metrics import coherence
from undersong.metrics.clustering import agreement

LONG_WORD = re.compile(r"[A-Za-z]{5,}")
TWELVE = (
    *"stc-stackoverflow stc-searchsnippets stc-biomedical trectweet googlenews m10".split(),
    *"banking77 reddit50 semeval2016 crisis-events xsid thucnews".split(),
)
FIRST_PAPER = ("nvdm", "nvlda", "prodlda", "gsm", "gsb", "rsb", "wlda", "nstm")
ITS_CORPORA = (
    "bbcnews 20newsgroups searchsnippets trectweet biomedical googlenews m10 dblp pascalflickr "
    "stackoverflow"
)
STC2_VARIANTS = (
    *"ae stc2-ae lsa stc2-lsa le stc2-le lpi stc2-lpi kmeans-tf kmeans-tfidf para2vec".split(),
    *("stc2-lpi epochs=0", "lpi preset=paper", "stc2-lpi preset=paper", "ae weighting=tf"),
    *(f"stc2-lpi network={network}" for network in ("lstm", "gru")),
    *(f"recnn vector={vector}" for vector in ("top", "average", "combined")),
)


def neural(
    data: Path,
    corpora: tuple[str, ...] = ("stackoverflow", "searchsnippets", "trectweet", "googlenews"),
    variants: tuple[str, ...] = (*FIRST_PAPER, "etm", "retm"),
    embeddings: tuple[str, ...] = ("finetune",),
    seeds: int = 1,
) -> Lines:
    """With 50 topics. A variant is a model and its settings, such as 'etm epochs=0'."""
    every = tuple(f"{variant} embeddings={mode}" for variant, mode in product(variants, embeddings))
    return _score(data, corpora, every, seeds, 50)


def stc2(
    data: Path,
    corpora: tuple[str, ...] = ("stc-searchsnippets", "stc-stackoverflow", "stc-biomedical"),
    variants: tuple[str, ...] = STC2_VARIANTS,
    seeds: int = 1,
) -> Lines:
    """STC2's study, with the true number of classes."""
    return _score(data, corpora, variants, seeds, None)


def _score(
    data: Path, corpora: tuple[str, ...], variants: tuple[str, ...], seeds: int, topics: int | None
) -> Lines:
    remember_embeddings()
    for name, variant in product(corpora, variants):
        posts, scores = corpus(name, data), []
        truth = pd.factorize(posts["label"])[0]
        for seed in range(seeds):
            model = _model(variant).set_params(
                n_topics=topics or truth.max() + 1, random_state=seed
            )
            top = model.fit(posts["text"]).top_words(10)
            words = {
                "npmi": model.score(posts["text"]),
                "diversity": np.unique(top).size / np.size(top),
            }
            scores.append(agreement(truth, model.labels_) | words)
        yield f"{name}, {variant}: {pd.DataFrame(scores).mean().round(3).to_dict()}"


def _model(variant: str) -> TopicModel:
    name, *pairs = variant.split()
    given = {key: int(it) if it.isdecimal() else it for key, it in (p.split("=") for p in pairs)}
    own = {key: given.pop(key) for key in TopicModel().get_params() if key in given}
    return TopicModel(name, options=given, **own)


def study(
    data: Path,
    corpora: tuple[str, ...] = tuple(ITS_CORPORA.split()),
    models: tuple[str, ...] = FIRST_PAPER,
    preset: str = "default",
    vectors: str = "encoder",
) -> Lines:
    """The first neural paper's whole study, by `undersong compare`. A stopped one resumes."""
    grid = ["--models", *models, "--embeddings", "scratch,frozen,finetune", "--topics", 50]
    grid += ["--preset", preset, "--vectors", vectors]
    boards = {}
    for name in corpora:
        run = undersong("compare", corpus_file(name, data), *grid, "--experiment", name)
        boards[name] = pd.DataFrame(run.summary["leaderboard"])
    table = pd.concat(boards, names=["corpus"]).reset_index("corpus")
    table.to_csv("neural-study.csv", index=False)
    yield table.pivot_table(["nmi", "npmi"], "model", "embeddings").round(3)
    yield "neural-study.csv has every metric on every corpus."


def unseen(data: Path, corpora: tuple[str, ...] = ("stc-stackoverflow", "banking77")) -> Lines:
    """The share of unseen posts whose topic is mostly of their class, under synthetic noise."""
    chance = random.Random()

    def typo(match: re.Match[str]) -> str:
        word, at = match[0], chance.randrange(1, len(match[0]) - 1)
        slips = [word[at + 1] + word[at], word[at + 1], word[at] + word[at : at + 2]]
        return word[:at] + chance.choice(slips) + word[at + 2 :]

    noises = {
        "unchanged": str,
        "typos": lambda text: LONG_WORD.sub(typo, text),
        "endings": lambda text: LONG_WORD.sub(
            lambda word: word[0] + chance.choice(["s", "ed", "ing"]), text
        ),
        "hashtags": lambda text: re.sub(r"\b([a-z]{3,}) ([a-z]{3,})\b", r"#\1\2", text.lower()),
    }
    for name in corpora:
        chance.seed(0)
        posts = corpus(name, data).sample(frac=1, random_state=0)
        seen, others = posts[: (cut := int(0.8 * len(posts)))], posts[cut:]
        model = TopicModel(n_topics=posts["label"].nunique()).fit(seen["text"])
        meaning = seen["label"].groupby(model.labels_).agg(lambda group: group.mode()[0])
        for noise, apply in noises.items():
            assigned = model.assign(others["text"].map(apply))
            right = assigned["topic"].map(meaning.drop(-1, errors="ignore")) == others["label"]
            fifths = right.groupby(pd.qcut(assigned["confidence"].rank(method="first"), 5)).mean()
            yield f"{name}, {noise}: {right.mean():.3f}; by confidence {fifths.round(2).tolist()}"


def levels(data: Path, corpora: tuple[str, ...] = TWELVE, seeds: int = 3) -> Lines:
    """The default model given the number of classes, and its topics and themes without it."""
    remember_embeddings()
    for name in corpora:
        posts = corpus(name, data)
        truth, given = pd.factorize(posts["label"])[0], []
        for seed in range(seeds):
            model = TopicModel(n_topics=truth.max() + 1, random_state=seed)
            given.append(agreement(truth, model.fit_predict(posts["text"])))
        found = TopicModel().fit(posts["text"]).assign(posts["text"])
        cells = ["{accuracy:.3f}/{nmi:.3f}".format_map(pd.DataFrame(given).mean())]
        for level in ("topic", "theme"):
            nmi = agreement(truth, found[level].to_numpy())["nmi"]
            cells.append(f"{found[level].max() + 1} {level}s {nmi:.3f}")
        yield f"{name}: {', '.join(cells)}, {(found['topic'] < 0).mean():.1%} without a topic"


def strangers(data: Path, name: str = "crisis-off-topic", seeds: int = 3) -> Lines:
    """Fit on 80% of the posts that are not labelled off-topic, and label all the others."""
    remember_embeddings()
    posts, rows = corpus(name, data), []
    for seed in range(seeds):
        seen = posts[posts["label"] != "off-topic"].sample(frac=0.8, random_state=seed)
        model, others = TopicModel(random_state=seed).fit(seen["text"]), posts.drop(seen.index)
        found, is_own = model.assign(others["text"]), others["label"] != "off-topic"
        rows.append(
            {
                "auroc": roc_auc_score(is_own, found["confidence"]),
                "strangers refused": (found["topic"][~is_own] < 0).mean(),
                "own refused": (found["topic"][is_own] < 0).mean(),
                "confidence, seen": model.assign(seen["text"])["confidence"].mean(),
                "confidence, unseen": found["confidence"][is_own].mean(),
            }
        )
    yield pd.DataFrame(rows).mean().round(3).to_string()


def npmi(data: Path, corpora: tuple[str, ...] = ("stackoverflow", "bbcnews")) -> Lines:
    """NPMI beside gensim's `c_npmi`: the same value, and the time that each takes."""
    for name in corpora:
        yield f"{name}: {_beside_gensim(corpus(name, data)['text'].str.split().tolist())}"


def _beside_gensim(texts: list[list[str]]) -> str:
    tokens, dictionary = Tokens.from_lists(texts), Dictionary(texts)
    common = [word for word, _ in dictionary.most_common(1000)]
    topics = np.random.default_rng(0).choice(common, (50, 10), replace=False).tolist()
    sides = {
        "ours": lambda: coherence.npmi(topics, tokens),
        "gensim": lambda: CoherenceModel(
            topics=topics, texts=texts, dictionary=dictionary, coherence="c_npmi", processes=1
        ).get_coherence(),
    }
    return "; ".join(f"{it} {sides[it]():.9f} in {ms:.0f} ms" for it, ms in race(sides, 1).items())
