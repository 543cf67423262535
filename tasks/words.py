"""From the chosen texts to words and their vectors: all that any model needs to train."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from undersong.contracts.checking import check, check_parts, require
from undersong.core.corpus import Tokens
from undersong.core.errors import ContractError
from undersong.core.vocabulary import Vocabulary, WordVectors
from undersong.embeddings.coverage import measure_coverage
from undersong.embeddings.memory import recall, remember, vector_column, vector_matrix
from undersong.feeds.schema import POST_COLUMNS
from undersong.settings.model import ModelSettings
from undersong.store.stages import Notes, Stage, Stages
from undersong.tasks.gather import cleaned_posts, read_hashtags, read_texts
from undersong.tasks.stage import stage
from undersong.text.lexicon import Lexicon
from undersong.text.sample import Sample
from undersong.topics.training import choose_words, encoder_for

NO_COVERAGE: Notes = {"source": "none", "types": None, "tokens": None, "missing": []}


@stage
def lemmatise(out: Path, stages: Stages, language: str, contract: Path) -> Notes:
    """If the cleaned posts are fit to train on, split the chosen texts into words and lemmas."""
    results = require(check_parts(cleaned_posts(stages), [*POST_COLUMNS, "cleaned"], contract))
    sample = Sample.of(read_texts(stages), read_hashtags(stages), language)
    word_ids = pa.LargeListArray.from_arrays(sample.words.offsets, sample.words.ids)
    pq.write_table(pa.table({"word_ids": word_ids}), out / "tokens.parquet")
    pq.write_table(
        pa.table({"word": sample.words.words, "lemma": sample.lemmas}), out / "words.parquet"
    )
    (out / "lexicon.json").write_text(json.dumps(sample.lexicon.description()))
    shares = [sample.language_shares[code] for code in sample.lexicon.languages]
    return {"languages": sample.lexicon.languages, "shares": shares, "contracts": results}


@stage
def vocabulary(
    out: Path,
    stages: Stages,
    settings: ModelSettings,
    sources: list[Path] | None,
    known: list[Path],
    contract: Path,
) -> Notes:
    """Choose the words, give each a vector, and check how many the source knew.

    `sources` are the files that `settings` name, so that a change in them makes a new stage, or
    None if no vectors are wanted. `known` are embeddings from the night before.
    """
    sample, with_vectors = read_sample(stages), sources is not None
    encoder = recall(encoder_for(sample, settings), known)
    words, vectors = choose_words(sample, settings, encoder, with_vectors)
    remember(encoder, out / "word-embeddings.parquet")
    lemmas = sample.corpus(words).lemmas
    coverage = measure_coverage(lemmas, vectors.found) if with_vectors else NO_COVERAGE
    uses = np.bincount(lemmas.ids, minlength=len(words))
    table = pd.DataFrame({"word": words.words, "lemma": words.lemmas, "uses": uses})
    found = vectors.found | (not with_vectors)
    try:
        checked = table.assign(found=found, token_share_found=uses * found / uses.sum())
        results = require(check(checked, contract))
    except ContractError as error:
        missing = ", ".join(entry["word"] for entry in coverage["missing"][:5])
        raise ContractError(f"{error} Commonest missing words: {missing or 'none'}.") from None
    table.assign(found=vectors.found).to_parquet(out / "vocabulary.parquet", index=False)
    matrix = pa.table({"vector": vector_column(vectors.matrix)})
    pq.write_table(matrix, out / "vectors.parquet", use_dictionary=False)
    return {
        "coverage": {"source": settings.vectors, "words": len(words)} | coverage,
        "contracts": results,
    }


def read_sample(stages: Stages) -> Sample:
    lemmatised = stages["lemmatise"]
    words = pq.read_table(lemmatised / "words.parquet").to_pydict()
    word_ids = pq.read_table(lemmatised / "tokens.parquet")["word_ids"].combine_chunks()
    tokens = Tokens(np.array(word_ids.flatten()), np.array(word_ids.offsets), words["word"])
    lexicon = Lexicon(**json.loads((lemmatised / "lexicon.json").read_text()))
    shares = dict(zip(lexicon.languages, lemmatised.notes["shares"], strict=True))
    texts, hashtags = read_texts(stages), read_hashtags(stages)
    return Sample(shares, lexicon, texts, hashtags, tokens, words["lemma"])


def read_vocabulary(embedded: Stage) -> tuple[Vocabulary, WordVectors]:
    table = pd.read_parquet(embedded / "vocabulary.parquet")
    matrix = vector_matrix(pq.read_table(embedded / "vectors.parquet")["vector"])
    vectors = WordVectors(matrix, table["found"].to_numpy())
    return Vocabulary(table["lemma"].tolist(), table["word"].tolist()), vectors
