"""k-means on every text's sentence embedding."""

import numpy as np
from sklearn.cluster import KMeans

from undersong.core.corpus import Corpus
from undersong.core.model import State
from undersong.core.vocabulary import WordVectors
from undersong.models.base import BaseModel
from undersong.models.grouping.centres import weigh_by_centres
from undersong.models.grouping.count import topic_count


class SentenceKMeans(BaseModel):
    def fit(self, corpus: Corpus, vectors: WordVectors | None) -> None:
        sentences = self.encode(corpus.texts)
        n_topics = topic_count(sentences, self.settings)
        kmeans = KMeans(n_topics, n_init=3, random_state=self.settings.seed)
        self.centres = kmeans.fit(sentences).cluster_centers_

    def recognises(self, corpus: Corpus) -> np.ndarray:
        return corpus.words.lengths > 0

    def transform(self, corpus: Corpus) -> np.ndarray:
        return weigh_by_centres(self.encode(corpus.texts), self.centres)

    def get_state(self) -> State:
        return {"centres": self.centres}

    def set_state(self, state: State) -> None:
        self.centres = state["centres"]
