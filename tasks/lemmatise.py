from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from undersong.contracts.checking import check_parts, require
from undersong.core.corpus import Tokens
from undersong.feeds.schema import POST_COLUMNS
from undersong.store.stages import Notes
from undersong.tasks.clean import cleaned_posts, read_texts
from undersong.tasks.stage import Stages, stage
from undersong.text.sample import Sample


@stage
def lemmatise(out: Path, stages: Stages, language: str, contract: Path) -> Notes:
    """If the cleaned posts are fit to train on, split the chosen texts into words and lemmas."""
    results = require(check_parts(cleaned_posts(stages), [*POST_COLUMNS, "cleaned"], contract))
    sample = Sample.of(read_texts(stages), language)
    word_ids = pa.LargeListArray.from_arrays(sample.words.offsets, sample.words.ids)
    pq.write_table(pa.table({"word_ids": word_ids}), out / "tokens.parquet")
    pq.write_table(
        pa.table({"word": sample.words.words, "lemma": sample.lemmas}), out / "words.parquet"
    )
    return {"languages": sample.languages, "contracts": results}


def read_sample(stages: Stages) -> Sample:
    lemmatised = stages["lemmatise"]
    words = pq.read_table(lemmatised / "words.parquet").to_pydict()
    word_ids = pq.read_table(lemmatised / "tokens.parquet")["word_ids"].combine_chunks()
    tokens = Tokens(np.array(word_ids.flatten()), np.array(word_ids.offsets), words["word"])
    return Sample(lemmatised.notes["languages"], read_texts(stages), tokens, words["lemma"])
