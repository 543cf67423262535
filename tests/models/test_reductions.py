"""The reductions and their graphs, against dense solutions of the same problems."""

import numpy as np
import pytest
from scipy import linalg, sparse
from scipy.special import log_expit
from sklearn.feature_extraction.text import TfidfTransformer

from undersong.models.baselines import para2vec
from undersong.models.grouping import graph as graphs
from undersong.models.reducing.reductions import Reducer, ReductionOptions
from undersong.models.reducing.spectral import eigenmap, preserve_locality


def reducer_of(planted, **options):
    return Reducer(planted.corpus.lemmas, planted.vectors, ReductionOptions(**options), seed=0)


def random_graph(n_texts, seed):
    ring = sparse.eye_array(n_texts, k=1)
    edges = sparse.random_array((n_texts, n_texts), density=4 / n_texts, rng=seed) + ring
    return sparse.csr_array(edges + edges.T)


def laplacian(graph):
    degrees = np.diag(graph.sum(axis=1))
    return degrees - graph.toarray(), degrees


def assert_same_up_to_sign(found, expected):
    np.testing.assert_allclose(found * np.sign((found * expected).sum(axis=0)), expected, atol=1e-3)


def test_words_are_weighed_as_scikit_learn_does(planted):
    counts = planted.corpus.lemmas.counts().toarray()
    for weighting, on in {"tfidf": True, "tf": False}.items():
        expected = TfidfTransformer(use_idf=on, sublinear_tf=on).fit_transform(counts).toarray()
        found = reducer_of(planted, weighting=weighting).words.toarray()
        np.testing.assert_allclose(found, expected, atol=1e-6)


def test_the_average_embedding_weighs_a_word_by_its_count_or_its_rarity(planted):
    text = planted.corpus_of(["apple rain apple"]).lemmas
    apple, rain, _ = text.ids
    tf, tfidf = (reducer_of(planted, weighting=w).projection("ae", 4) for w in ("tf", "tfidf"))
    rarities = tfidf.idf[[apple, rain]] * [1 + np.log(2), 1]
    for projection, weights in [(tf, np.array([2, 1])), (tfidf, rarities)]:
        expected = weights / np.linalg.norm(weights) @ projection.matrix[[apple, rain]]
        np.testing.assert_allclose(projection(text)[0], expected, atol=1e-6)


def test_lsa_gives_the_strongest_singular_vectors(planted):
    reducer = reducer_of(planted, code_length=4)
    texts, strengths, _ = np.linalg.svd(reducer.words.toarray(), full_matrices=False)
    assert_same_up_to_sign(reducer.codes("lsa", 4), (texts * strengths)[:, :4])


def test_the_eigenmap_solves_the_generalised_problem_without_the_constant():
    graph = random_graph(120, seed=0)
    expected = linalg.eigh(*laplacian(graph))[1][:, 1:7] * np.sqrt(graph.sum())
    assert_same_up_to_sign(eigenmap(graph, 6, seed=0), expected)


@pytest.mark.parametrize(("n_pieces", "size"), [(2, 4), (12, 14), (12, 11), (12, 3)])
def test_the_eigenmap_finds_every_piece_of_a_graph_that_falls_apart(n_pieces, size):
    graph = sparse.block_diag([random_graph(40, seed) for seed in range(n_pieces)], format="csr")
    codes, (lap, degrees) = eigenmap(graph, size, seed=0), laplacian(graph)
    expected = linalg.eigvalsh(lap, degrees)[1 : size + 1]
    np.testing.assert_allclose(np.diag(codes.T @ lap @ codes) / graph.sum(), expected, atol=1e-5)
    np.testing.assert_allclose(degrees.diagonal() @ codes / graph.sum(), 0, atol=1e-5)


def test_locality_is_preserved_as_a_dense_solver_does_it_even_with_a_repeated_feature():
    graph, features = random_graph(120, seed=0), np.random.default_rng(0).normal(1, size=(120, 9))
    lap, degrees = laplacian(graph)
    centred = features - np.average(features, axis=0, weights=degrees.diagonal())
    axes = linalg.eigh(centred.T @ lap @ centred, centred.T @ degrees @ centred)[1][:, :3]
    repeated = np.hstack([features, features[:, :1]])
    matrix, offset = preserve_locality(graph, repeated, 3)
    assert_same_up_to_sign(repeated @ matrix - offset, centred @ axes * np.sqrt(graph.sum()))


@pytest.mark.parametrize("graph", ["meaning", "words"])
def test_lpi_is_nearly_as_smooth_as_any_linear_map_of_the_words(graph, planted):
    reducer = reducer_of(planted, code_length=6, graph=graph)
    (lap, degrees), codes = laplacian(reducer.graph), reducer.codes("lpi", 4)
    words = reducer.words.toarray()
    words -= np.average(words, axis=0, weights=degrees.diagonal())
    best = linalg.eigvalsh(words.T @ lap @ words, words.T @ degrees @ words)[:6]
    found = np.diag(codes.T @ lap @ codes) / np.diag(codes.T @ degrees @ codes)
    np.testing.assert_allclose(found, best, atol=0.01)


def test_les_extension_places_the_training_texts_near_their_own_codes(planted):
    reducer = reducer_of(planted, code_length=3)
    extended = reducer.projection("le", 4)(planted.corpus.lemmas)
    assert np.mean((extended - reducer.codes("le", 4)) ** 2) < 0.1


@pytest.mark.parametrize(("n_topics", "length"), [(2, 3), (5, 8), (20, 30), (1000, 200)])
def test_the_code_length_follows_the_number_of_topics(n_topics, length, small):
    assert reducer_of(small).code_length("lpi", n_topics) == length


def test_the_papers_graph_is_a_heat_kernel_over_fifteen_neighbours(monkeypatch):
    monkeypatch.setattr(graphs, "ROWS_PER_BLOCK", 128)
    words = np.random.default_rng(0).random((300, 10))
    words /= np.linalg.norm(words, axis=1, keepdims=True)
    cosines = words @ words.T - 2 * np.eye(300)
    near = cosines >= np.sort(cosines)[:, [-15]]
    found = graphs.shared_word_graph(sparse.csr_array(words)).toarray()
    np.testing.assert_allclose(found, (near | near.T) * np.exp(cosines - 1))


@pytest.mark.parametrize("graph", ["meaning", "words"])
def test_texts_past_the_limit_link_only_to_those_before_it(graph, planted, monkeypatch):
    monkeypatch.setattr(graphs, "MAX_LINKED_TO", 100)
    monkeypatch.setattr(graphs, "ROWS_PER_BLOCK", 64)
    links = reducer_of(planted, graph=graph).graph.toarray() > 0
    assert not links[100:, 100:].any()
    assert not links.diagonal().any()
    assert links.sum(axis=1).min() >= 12


def test_paragraph_inference_reaches_the_top_of_the_training_objective(monkeypatch):
    monkeypatch.setattr(para2vec, "STEPS", 2000)
    outputs = np.random.default_rng(0).normal(size=(20, 3))
    counts = sparse.csr_array(np.array([[2.0, 1] + [0] * 18]))

    def objective(vector):
        scores = outputs @ vector
        return log_expit(scores[[0, 0, 1]]).mean() + 5 * log_expit(-scores).mean()

    (found,) = para2vec.infer(counts, outputs, noise=outputs)
    nudges = 1e-3 * np.vstack([np.eye(3), -np.eye(3)])
    assert objective(found) > max(objective(found + nudge) for nudge in nudges)
