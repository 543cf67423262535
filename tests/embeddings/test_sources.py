import bz2
import gzip
import io
import lzma
import zipfile
from functools import partial

import numpy as np
import pyarrow as pa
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


def zipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README", "Vectors")
        archive.writestr("vectors/small.txt", "bag 1\n")
        archive.writestr("vectors/large", content)
        archive.writestr("__MACOSX/vectors/._large", b"\0\5")
    return buffer.getvalue()


PACKERS = {
    "plain": bytes,
    "gzip": partial(gzip.compress, mtime=0),
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zstd": partial(pa.compress, codec="zstd", asbytes=True),
    "zip": zipped,
}


@pytest.fixture(scope="module")
def subwords():
    return FastText([["bag", "gate", "zürich"]] * 5, vector_size=4, min_count=1, bucket=100)


@pytest.fixture(params=["glove", "word2vec text", "word2vec binary", "fasttext"])
def stored(request, subwords, tmp_path):
    """A file's bytes, and the vector of "gate" in it."""
    if request.param == "fasttext":
        save_facebook_model(subwords, str(tmp_path / "v"))
        return (tmp_path / "v").read_bytes(), subwords.wv["gate"]
    options = {"write_header": request.param != "glove", "binary": "binary" in request.param}
    return write(tmp_path / "v", **options).read_bytes(), MATRIX[2]


@pytest.mark.parametrize("packer", PACKERS)
def test_any_format_is_read_in_any_packing_whatever_its_name(stored, packer, tmp_path):
    content, gate = stored
    (path := tmp_path / "v.txt.gz").write_bytes(PACKERS[packer](content))
    np.testing.assert_allclose(read_vectors(path, {"gate"})["gate"], gate, rtol=1e-5)


@pytest.mark.parametrize("packer", PACKERS)
@pytest.mark.parametrize("share", [0.5, 0.9])
def test_a_cut_off_download_is_refused(stored, packer, share, tmp_path):
    content = PACKERS[packer](stored[0])
    (tmp_path / "v").write_bytes(content[: int(share * len(content))])
    with pytest.raises(InputError, match="not a whole"):
        read_vectors(tmp_path / "v", {"bag"})


def test_a_fasttext_model_covers_unseen_words_and_is_refused_wherever_it_is_cut(subwords, tmp_path):
    save_facebook_model(subwords, str(path := tmp_path / "v.bin"))
    vectors = read_vectors(path, words := ["bag", "zürich", "fleek", "a"])
    np.testing.assert_allclose([vectors[word] for word in words], subwords.wv[words], rtol=1e-5)
    content = path.read_bytes()
    for length in [*range(4, 200, 3), len(content) - 1]:
        path.write_bytes(content[:length])
        with pytest.raises(InputError, match="cut off"):
            read_vectors(path, words)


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
        b"bag 1 2\nunwanted 1",
        b"<!DOCTYPE html>\n<title>Not found</title>\n",
    ],
)
def test_broken_files_are_refused(tmp_path, content):
    (tmp_path / "v.gz").write_bytes(gzip.compress(content))
    with pytest.raises(InputError, match=r"v\.gz"):
        load(tmp_path / "v.gz")
