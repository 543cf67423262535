"""Give every vocabulary word a vector, from the source that the settings name."""

import sys
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np

from undersong.core.corpus import Tokens
from undersong.core.errors import InputError
from undersong.core.model import Encoder
from undersong.core.vocabulary import Vocabulary, WordVectors
from undersong.embeddings.files import read_vectors
from undersong.embeddings.names import vector_file
from undersong.settings.model import ModelSettings

CBOW_SIZE = 300
CBOW_TOKENS = 3_000_000
"""Tokens to train on in all: a small corpus needs many passes, and a large one few."""


def load_vectors(
    settings: ModelSettings, vocabulary: Vocabulary, lemmas: Tokens, encode: Encoder
) -> WordVectors:
    words = vocabulary.words
    if settings.vectors == "encoder":
        return WordVectors(encode(words), np.ones(len(words), dtype=bool))
    if settings.vectors == "cbow":
        known = _train_cbow(lemmas, settings.seed)
    else:
        path = vector_file(settings.vectors) or _download(settings.vectors)
        known = read_vectors(path, {*words, *vocabulary.lemmas})
    rows = [
        known.get(word, known.get(lemma))
        for word, lemma in zip(words, vocabulary.lemmas, strict=True)
    ]
    found = np.array([row is not None for row in rows])
    if not found.any():
        raise InputError(f"The vectors {settings.vectors!r} hold none of the feed's words.")
    found_rows = np.stack([row for row in rows if row is not None])
    matrix = np.zeros((len(words), found_rows.shape[1]), dtype=np.float32)
    matrix[found] = found_rows
    matrix[~found] = _fill(settings.fill, matrix, found, lemmas)
    return WordVectors(matrix, found)


def _fill(rule: str, matrix: np.ndarray, found: np.ndarray, lemmas: Tokens) -> np.ndarray:
    """Vectors for the missing words. "context" averages the words that they are written with."""
    if rule == "zero":
        return matrix[~found]
    mean = matrix[found].mean(axis=0)
    if rule == "mean":
        return mean
    counts = lemmas.counts()
    company = counts[:, ~found].T @ counts[:, found]
    return (company @ matrix[found] + mean) / (company.sum(axis=1)[:, None] + 1)


def _train_cbow(lemmas: Tokens, seed: int) -> dict[str, np.ndarray]:
    from gensim.models import Word2Vec

    epochs = int(np.clip(CBOW_TOKENS // len(lemmas.ids), 5, 50))
    # With one worker, the same seed gives the same vectors.
    trained = Word2Vec(
        lemmas.to_lists(), vector_size=CBOW_SIZE, min_count=1, epochs=epochs, seed=seed, workers=1
    )
    return dict(zip(trained.wv.index_to_key, trained.wv.vectors, strict=True))


def _download(name: str) -> Path:
    from gensim import downloader

    cached = Path(downloader.BASE_DIR, name, f"{name}.gz")
    if cached.is_file():  # gensim would ask for its catalogue on every call
        return cached
    try:
        with redirect_stdout(sys.stderr):
            return Path(downloader.load(name, return_path=True))
    except (OSError, ValueError) as error:
        raise InputError(f"gensim could not download the vectors {name!r}: {error}") from error
