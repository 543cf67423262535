from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from undersong.contracts.checking import check, require
from undersong.core.errors import ContractError
from undersong.core.vocabulary import Vocabulary, WordVectors
from undersong.embeddings.coverage import measure_coverage
from undersong.embeddings.memory import recall, remember, vector_column, vector_matrix
from undersong.settings.model import ModelSettings
from undersong.store.stages import Notes, Stage
from undersong.tasks.lemmatise import read_sample
from undersong.tasks.stage import Stages, stage
from undersong.text.vocabulary import build_vocabulary
from undersong.topics.training import embed_words, encoder_for


@stage
def vocabulary(
    out: Path,
    stages: Stages,
    settings: ModelSettings,
    known: list[Path],
    sources: list[Path],
    contract: Path,
) -> Notes:
    """Choose the words, give each a vector, and check how many the source knew.

    `known` are embeddings from the night before. `sources` are the files that `settings` name:
    a change in them makes a new stage.
    """
    sample = read_sample(stages)
    words = build_vocabulary(sample.words, sample.lemmas)
    lemmas = sample.corpus(words).lemmas
    encoder = recall(encoder_for(sample, settings), known)
    vectors = embed_words(sample, words, settings, encoder)
    remember(encoder, out / "word-embeddings.parquet")
    coverage = measure_coverage(lemmas, vectors.found)
    uses = np.bincount(lemmas.ids, minlength=len(words))
    table = pd.DataFrame(
        {"word": words.words, "lemma": words.lemmas, "uses": uses, "found": vectors.found}
    )
    try:
        results = require(
            check(table.assign(token_share_found=uses * vectors.found / uses.sum()), contract)
        )
    except ContractError as error:
        missing = ", ".join(entry["word"] for entry in coverage["missing"][:5])
        raise ContractError(f"{error} Commonest missing words: {missing or 'none'}.") from None
    table.to_parquet(out / "vocabulary.parquet", index=False)
    pq.write_table(
        pa.table({"vector": vector_column(vectors.matrix)}),
        out / "vectors.parquet",
        use_dictionary=False,
    )
    return {
        "coverage": {"source": settings.vectors, "words": len(words)} | coverage,
        "contracts": results,
    }


def read_vocabulary(embedded: Stage) -> tuple[Vocabulary, WordVectors]:
    table = pd.read_parquet(embedded / "vocabulary.parquet")
    matrix = vector_matrix(pq.read_table(embedded / "vectors.parquet")["vector"])
    vectors = WordVectors(matrix, table["found"].to_numpy())
    return Vocabulary(table["lemma"].tolist(), table["word"].tolist()), vectors
