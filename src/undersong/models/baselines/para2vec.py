"""k-means on paragraph vectors (the distributed bag of words), trained by gensim."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from undersong.core.corpus import Tokens
from undersong.core.model import State
from undersong.core.vocabulary import WordVectors
from undersong.models.clusterer import Clusterer

DIMENSIONS = 48
EPOCHS = 20
NEGATIVES = 5
NOISE_POWER = 0.75
NOISE_WORDS = 128
STEPS = 30
"""Labelling time, against how near a vector gets to its best place."""
MOMENTUM = 0.8
TOKENS_PER_CHUNK = 32_768


class ParagraphVectors(Clusterer):
    def learn(self, lemmas: Tokens, vectors: WordVectors | None, n_topics: int) -> State:
        from gensim.models.doc2vec import Doc2Vec, TaggedDocument

        texts = [TaggedDocument(words, [row]) for row, words in enumerate(lemmas.to_lists())]
        # With one worker, the same seed gives the same vectors.
        fixed = {"dm": 0, "min_count": 1, "sample": 0, "workers": 1, "seed": self.settings.seed}
        model = Doc2Vec(vector_size=DIMENSIONS, negative=NEGATIVES, **fixed)
        model.build_vocab(texts)
        if epochs := EPOCHS if self.settings.epochs is None else self.settings.epochs:
            model.train(texts, total_examples=len(texts), epochs=epochs)
        rows = [model.wv.key_to_index.get(word, -1) for word in lemmas.words]
        outputs = np.vstack([model.syn1neg, np.zeros(DIMENSIONS, dtype=np.float32)])[rows]
        noise = np.bincount(lemmas.ids) ** NOISE_POWER
        quantiles = (np.arange(NOISE_WORDS) + 0.5) / NOISE_WORDS
        noise_words = np.searchsorted(noise.cumsum() / noise.sum(), quantiles)
        return {"outputs": outputs, "noise": outputs[noise_words]}

    def represent(self, lemmas: Tokens) -> np.ndarray:
        outputs, noise = (self.learned[name].astype(np.float64) for name in ("outputs", "noise"))
        cuts = np.flatnonzero(np.diff(lemmas.offsets[:-1] // TOKENS_PER_CHUNK)) + 1
        chunks = np.split(np.arange(len(lemmas)), cuts)
        return np.vstack([infer(lemmas.take(rows).counts(), outputs, noise) for rows in chunks])


def infer(counts: sparse.csr_array, outputs: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Climb gensim's objective from zero, against fixed `noise` words: its inference is random."""
    texts, words = counts.nonzero()
    shares = counts.data / counts.sum(axis=1)[texts]
    own, per_noise_word = outputs[words], NEGATIVES / len(noise)
    spread = per_noise_word * np.linalg.norm(noise, 2) ** 2
    rate = 4 / ((outputs**2).sum(axis=1).max() + spread + 1e-9)  # one over the largest curvature
    vectors = velocity = np.zeros((counts.shape[0], outputs.shape[1]))
    for _ in range(STEPS):
        misses = shares * expit(-np.einsum("ij,ij->i", own, vectors[texts]))
        pull = sparse.csr_array((misses, counts.indices, counts.indptr), counts.shape) @ outputs
        push = per_noise_word * expit(vectors @ noise.T) @ noise
        velocity = MOMENTUM * velocity + rate * (pull - push)
        vectors = vectors + velocity
    return vectors
