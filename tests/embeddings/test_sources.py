import gzip

import numpy as np
import pytest
from gensim import downloader
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model

from undersong import InputError
from undersong.core.corpus import Tokens
from undersong.core.vocabulary import Vocabulary
from undersong.embeddings.coverage import measure_coverage
from undersong.embeddings.files import read_vectors
from undersong.embeddings.sources import load_vectors
from undersong.settings.model import ModelSettings

WORDS = ["Bag", "bag", "gate", "Zürich", "unused"]
MATRIX = np.random.default_rng(0).normal(size=(5, 4)).astype(np.float32)
LEMMAS = Tokens.from_lists([["bag", "fleek"], ["bag", "gate"], ["bag", "fleek", "zzz"]])
VOCABULARY = Vocabulary(list(LEMMAS.words), list(LEMMAS.words))


def write(path, **options):
    vectors = KeyedVectors(4)
    vectors.add_vectors(WORDS, MATRIX)
    vectors.save_word2vec_format(str(path), **options)
    return path


def load(source, **settings):
    return load_vectors(ModelSettings(vectors=str(source), **settings), VOCABULARY, LEMMAS, None)


@pytest.mark.parametrize("name", ["v.txt", "v.gz"])
@pytest.mark.parametrize("options", [{"write_header": False}, {}, {"binary": True}])
def test_files_give_only_the_wanted_words(tmp_path, name, options):
    vectors = read_vectors(write(tmp_path / name, **options), {"bag", "zürich", "absent"})
    assert list(vectors) == ["bag", "zürich"]
    np.testing.assert_allclose(list(vectors.values()), MATRIX[[1, 3]], rtol=1e-6)


def test_glove_words_that_hold_spaces_are_passed_over(tmp_path):
    (tmp_path / "v.txt").write_text("a 1 2\nat name@example.com 5 6\nat 3 4\nat 1 7 8\n")
    assert read_vectors(tmp_path / "v.txt", {"at"})["at"].tolist() == [3, 4]


def test_a_fasttext_model_covers_unseen_words(tmp_path):
    trained = FastText([["bag", "gate"]] * 5, vector_size=4, min_count=1, bucket=100)
    save_facebook_model(trained, str(tmp_path / "v.bin"))
    vectors = load(tmp_path / "v.bin")
    assert vectors.found.all()
    np.testing.assert_allclose(vectors.matrix[1], trained.wv["fleek"], rtol=1e-5)


def test_a_gensim_download_is_read_from_its_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(downloader, "BASE_DIR", str(tmp_path))
    (tmp_path / "glove-twitter-25").mkdir()
    write(tmp_path / "glove-twitter-25" / "glove-twitter-25.gz")
    assert load("glove-twitter-25").found.tolist() == [True, False, True, False]


def test_coverage_by_type_and_token(tmp_path):
    assert measure_coverage(LEMMAS, load(write(tmp_path / "v.txt")).found) == {
        "types": 2 / 4,
        "tokens": 4 / 7,
        "missing": [{"word": "fleek", "uses": 2}, {"word": "zzz", "uses": 1}],
    }


def test_fill_rules(tmp_path):
    path, bag, mean = write(tmp_path / "v.txt"), MATRIX[1], MATRIX[1:3].mean(axis=0)
    for rule, fleek in {"zero": 0, "mean": mean, "context": (2 * bag + mean) / 3}.items():
        np.testing.assert_allclose(load(path, fill=rule).matrix[1], fleek, rtol=1e-5)


def test_cbow_repeats_with_its_seed():
    np.testing.assert_array_equal(load("cbow").matrix, load("cbow").matrix)
    assert not np.array_equal(load("cbow").matrix, load("cbow", seed=1).matrix)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"bag 1 2\ngate 1\n",
        b"bag nan 1\n",
        b"other 1 2\n",
        b"9 4\nbag \x01\x02",
        b"9 2\nbag 1 2\n",
    ],
)
def test_broken_files_are_refused(tmp_path, content):
    (tmp_path / "v.gz").write_bytes(gzip.compress(content))
    with pytest.raises(InputError, match=r"v\.gz"):
        load(tmp_path / "v.gz")
