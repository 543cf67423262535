"""k-means on texts' weighted words: `kmeans-tf` and `kmeans-tfidf`."""

from scipy import sparse

from undersong.core.corpus import Tokens
from undersong.core.model import State
from undersong.core.vocabulary import WordVectors
from undersong.models.clusterer import Clusterer
from undersong.models.reducing.weights import inverse_frequencies, weigh_words


class BagOfWords(Clusterer):
    def learn(self, lemmas: Tokens, vectors: WordVectors | None, n_topics: int) -> State:
        is_weighted = self.settings.model == "kmeans-tfidf"
        return {"idf": inverse_frequencies(lemmas.counts()) if is_weighted else None}

    def represent(self, lemmas: Tokens) -> sparse.csr_array:
        return weigh_words(lemmas.counts(), self.learned["idf"])
