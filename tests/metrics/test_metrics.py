from itertools import combinations, permutations

import numpy as np
import pytest
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel
from scipy.spatial.distance import cosine
from scipy.stats import entropy

from undersong.core.corpus import Corpus, Tokens
from undersong.metrics import classification, clustering, coherence, diversity
from undersong.metrics.perplexity import completion_perplexity


@pytest.mark.parametrize("seed", range(5))
def test_npmi_equals_gensims(seed):
    generator = np.random.default_rng(seed)
    texts = [
        [f"w{n % 60}" for n in generator.zipf(1.3, generator.integers(0, 30))] for _ in range(80)
    ]
    tokens = Tokens.from_lists(texts)
    topics = [generator.choice(tokens.words, 10, replace=False).tolist() for _ in range(4)]
    theirs = CoherenceModel(
        topics=topics, texts=texts, dictionary=Dictionary(texts), coherence="c_npmi", processes=1
    )
    assert coherence.npmi(topics, tokens) == pytest.approx(theirs.get_coherence(), abs=1e-9)


def test_npmi_is_finite_for_absent_and_inseparable_words():
    assert coherence.npmi([["x", "y"]], Tokens.from_lists([["a"], []])) == -1
    assert coherence.npmi([["x", "y"]], Tokens.from_lists([[]])) == -1
    assert coherence.npmi(
        [["a", "b", "x"]], Tokens.from_lists([["a", "b"], ["c"]])
    ) == pytest.approx(1)
    assert np.isfinite(coherence.npmi([["a", "b"]], Tokens.from_lists([["a", "b"]])))


def test_vector_metrics_follow_their_definitions():
    topics = np.random.default_rng(0).normal(size=(3, 5, 4))
    centroids = [np.mean([v / np.linalg.norm(v) for v in topic], axis=0) for topic in topics]
    pairwise = [1 - cosine(a, b) for topic in topics for a, b in combinations(topic, 2)]
    to_centroid = [
        1 - cosine(v, c) for topic, c in zip(topics, centroids, strict=True) for v in topic
    ]
    apart = [cosine(a, b) for a, b in combinations(centroids, 2)]
    assert coherence.pairwise_wetc(topics) == pytest.approx(np.mean(pairwise))
    assert coherence.centroid_wetc(topics) == pytest.approx(np.mean(to_centroid))
    assert diversity.centroid_distance(topics) == pytest.approx(np.mean(apart))
    assert coherence.pairwise_wetc([np.empty((0, 4))]) is None


def test_diversity_on_worked_cases():
    same, apart = np.array([[0, 1, 2], [0, 1, 2]]), np.array([[0, 1, 2], [3, 4, 5]])
    assert (diversity.unique_share(same), diversity.unique_share(apart)) == (0.5, 1)
    assert diversity.inverted_rbo(same) == pytest.approx(0)
    assert diversity.inverted_rbo(apart) == 1
    # The prefixes agree by 0, 1 and 2/3.
    overlap = 0.1 * (0 + 0.9 * 1 + 0.81 * 2 / 3) + 0.729 * 2 / 3
    assert diversity.inverted_rbo(np.array([[0, 1, 2], [1, 0, 3]])) == pytest.approx(1 - overlap)
    assert diversity.mscd(np.array([[1.0, 0], [0, 1], [1, 1]])) == pytest.approx((1 / 3) ** 0.5)


@pytest.mark.parametrize("seed", range(5))
def test_agreement_equals_brute_force(seed):
    labels, groups = np.random.default_rng(seed).integers(0, 4, (2, 60))
    joint = np.histogram2d(labels, groups, 4)[0]
    of_labels, of_groups = entropy(joint.sum(axis=1)), entropy(joint.sum(axis=0))
    assert clustering.agreement(labels, groups) == pytest.approx(
        {
            "accuracy": max(np.mean(np.array(p)[groups] == labels) for p in permutations(range(4))),
            "nmi": (of_labels + of_groups - entropy(joint.ravel()))
            / (of_labels * of_groups) ** 0.5,
            "purity": sum(np.bincount(labels[groups == group]).max() for group in range(4)) / 60,
        }
    )


def test_svms_are_scored_on_rows_that_they_have_not_seen():
    generator = np.random.default_rng(0)
    labels = generator.integers(0, 4, 400)
    assert set(classification.svm_scores(np.eye(4)[labels], labels).values()) == {1}
    noise = classification.svm_scores(generator.normal(size=(400, 200)), labels)
    assert len(noise) == 8
    assert max(noise.values()) < 0.45


def test_perplexity_scores_the_half_that_the_model_has_not_seen():
    class Uniform:
        def log_likelihood(self, observed, hidden):
            self.given = observed.texts, hidden.to_lists()
            return len(hidden.ids) * np.log(1 / 7)

    tokens, model = Tokens.from_lists([list("abcde"), ["f"], list("ga")]), Uniform()
    assert completion_perplexity(
        model, Corpus(["x"] * 3, tokens, tokens, np.arange(7))
    ) == pytest.approx(7)
    assert model.given == (["a b", "g"], [list("cde"), ["a"]])
