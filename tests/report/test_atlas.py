import numpy as np
from published import topic_of, week
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness
from sklearn.metrics import pairwise_distances

from undersong.report.atlas import Atlas
from undersong.report.layout import lay_out


def test_the_layout_keeps_neighbours_better_than_the_projection_that_it_starts_from():
    points, _ = make_blobs(400, 20, centers=12, cluster_std=3, random_state=0)
    flat = PCA(2).fit_transform(points)
    places = lay_out(-pairwise_distances(points), flat @ [1, 1j] / 4, neighbours=8)
    ours = trustworthiness(points, np.c_[places.real, places.imag])
    assert ours > max(trustworthiness(points, flat), 0.97)


def test_the_halves_of_a_topic_are_related_and_close():
    labeller, posts = week()
    buses = topic_of("buses")
    posts = posts.assign(
        topic=posts.topic.mask((posts.topic == buses) & (posts.index % 2 == 1), 15)
    )
    atlas = Atlas(labeller, list(range(16)), posts)
    assert atlas.related(3)[15][0] == buses
    drawn = atlas.map(np.array([*labeller.topics.themes, labeller.topics.themes[buses]]))
    places, topics = np.array(drawn["x"]) + 1j * np.array(drawn["y"]), np.array(drawn["topic"])
    centres = np.array([places[topics == topic].mean() for topic in range(15)])
    assert np.abs(centres - places[topics == 15].mean()).argmin() == buses
    nearest = np.abs(places[:, None] - places).argsort(axis=1)[:, 1]
    assert np.mean(topics[nearest] == topics) > 0.85
