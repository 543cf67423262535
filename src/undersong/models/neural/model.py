"""Any recipe, behind the model protocol."""

from dataclasses import asdict

import numpy as np
import torch

from undersong.core.corpus import Corpus, Tokens
from undersong.core.device import choose_device
from undersong.core.model import Encoder, State
from undersong.core.vocabulary import WordVectors
from undersong.models.base import BaseModel
from undersong.models.grouping.count import topic_count
from undersong.models.learning.batches import Batches, Texts
from undersong.models.learning.loop import Trainer, adam
from undersong.models.learning.randomness import seeded
from undersong.models.learning.word_table import WordTable, random_vectors, standardise
from undersong.models.neural.links import Link
from undersong.models.neural.network import TopicNetwork
from undersong.models.neural.options import Options
from undersong.models.neural.recipes import RECIPES
from undersong.models.neural.start import Survey, log_frequencies
from undersong.settings.model import ModelSettings

CPU = torch.device("cpu")


class NeuralTopicModel(BaseModel):
    def __init__(self, settings: ModelSettings, encode: Encoder) -> None:
        self.recipe = RECIPES[settings.model]
        self.weight_kind = "signed" if self.recipe.link is Link else "probabilities"
        super().__init__(settings, encode)

    def read_options(self) -> Options:
        return self.recipe.options(self.settings)

    def fit(self, corpus: Corpus, vectors: WordVectors | None) -> None:
        settings, options = self.settings, self.options
        device = choose_device(settings.device)
        learned, held_out = corpus.split()
        with seeded(settings.seed, device):
            trainer = self.trainer(learned, vectors, device)
            texts = Texts(held_out.lemmas, device, self._sentences(held_out))
            checks = Batches(texts, options.batch_size)
            if settings.epochs is None:
                self.history = trainer.fit(options.max_epochs, checks, options.patience or None)
            else:
                self.history = trainer.fit(settings.epochs, checks)
        self._ready_for_inference()

    def trainer(self, corpus: Corpus, vectors: WordVectors | None, device: torch.device) -> Trainer:
        """Starts a new network, and returns what trains it on all of `corpus`."""
        sentences = self._sentences(corpus)
        self.network = self._start(corpus.lemmas, vectors, sentences).to(device)
        texts = Texts(corpus.lemmas, device, sentences)
        batches = Batches(texts, self.options.batch_size, self.options.min_batches)
        optimiser = adam(self.network.parameter_groups(), device)
        return Trainer(self.network, optimiser, batches, self.settings.seed)

    def recognises(self, corpus: Corpus) -> np.ndarray:
        return (corpus.words if self.recipe.reads_sentences else corpus.lemmas).lengths > 0

    def transform(self, corpus: Corpus) -> np.ndarray:
        return self._theta(corpus).numpy().astype(np.float32)

    def log_likelihood(self, observed: Corpus, hidden: Tokens) -> float:
        theta = self._theta(observed)
        chunks = Texts(hidden, CPU, dtype=torch.float64).chunks()
        return float(sum(self.network.log_likelihood(theta[rows], batch) for rows, batch in chunks))

    def topic_words(self) -> np.ndarray:
        return self.network.topic_words().numpy().astype(np.float32, order="C")

    def get_state(self) -> State:
        arrays = {name: value.float().numpy() for name, value in self.network.state_dict().items()}
        return arrays | {"sentence_size": self.sentence_size, "options": asdict(self.options)}

    def set_state(self, state: State) -> None:
        arrays = dict(state)
        self.sentence_size = arrays.pop("sentence_size")
        self.options = Options(**arrays.pop("options"))  # a later release may have other defaults
        with seeded(0, CPU):
            table = WordTable(arrays["table.vectors"], "frozen")
            self.network = self._network(table, len(arrays["decoder.topics"]))
        self.network.load_state_dict({name: torch.tensor(value) for name, value in arrays.items()})
        self._ready_for_inference()

    def _start(
        self, lemmas: Tokens, vectors: WordVectors | None, sentences: np.ndarray | None
    ) -> TopicNetwork:
        options = self.options
        if vectors is None:
            matrix, mode = random_vectors(len(lemmas.words), options.dimensions), "scratch"
        else:
            matrix, mode = vectors.matrix, self.settings.embeddings
            matrix = standardise(matrix, options.dimensions) if options.standardise else matrix
        self.sentence_size = 0 if sentences is None else sentences.shape[1]
        survey = Survey(lemmas, matrix)
        n_topics = topic_count(survey.features, self.settings)
        network = self._network(WordTable(matrix, mode), n_topics)
        network.encoder.word_weights.copy_(torch.tensor(survey.focus**options.focus))
        if options.background:
            network.background.copy_(torch.tensor(log_frequencies(lemmas)))
        if options.start == "kmeans":
            groups = survey.groups(n_topics, self.settings.seed)
            network.decoder.topics.data.copy_(torch.tensor(survey.directions(groups, n_topics)))
        return network

    def _network(self, table: WordTable, n_topics: int) -> TopicNetwork:
        return TopicNetwork(self.recipe, self.options, table, n_topics, self.sentence_size)

    def _ready_for_inference(self) -> None:
        # Rounding depends on a batch's size. In double precision it is too small to change a topic.
        self.network.zero_grad()
        self.network.to(CPU).double().eval().requires_grad_(False)

    def _sentences(self, corpus: Corpus) -> np.ndarray | None:
        return self.encode(corpus.texts) if self.recipe.reads_sentences and len(corpus) else None

    def _theta(self, corpus: Corpus) -> torch.Tensor:
        theta = torch.empty(len(corpus), len(self.network.decoder.topics), dtype=torch.float64)
        texts = Texts(corpus.lemmas, CPU, self._sentences(corpus), torch.float64)
        for rows, batch in texts.chunks():
            theta[rows] = self.network.theta(batch)
        return theta
