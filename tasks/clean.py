from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from undersong.contracts.checking import check, require
from undersong.core.corpus import Tokens
from undersong.tasks.stage import stage
from undersong.text.clean import clean as clean_texts
from undersong.text.sample import Sample, draw_sample
from undersong.workspace.stages import Notes, Stage


@stage
def clean(out: Path, validated: Stage, language: str, contract: Path) -> Notes:
    """Clean every post, then split and lemmatise the distinct texts that will be trained on."""
    posts = pd.read_parquet(validated / "posts.parquet")
    cleaned = clean_texts(posts["text"])
    posts["cleaned"] = pd.array(cleaned, dtype="str")
    results = require(check(posts, contract))
    sample = draw_sample(cleaned, language)
    word_ids = pa.LargeListArray.from_arrays(sample.words.offsets, sample.words.ids)
    posts.to_parquet(out / "posts.parquet", index=False)
    pq.write_table(pa.table({"text": sample.texts, "word_ids": word_ids}), out / "sample.parquet")
    pq.write_table(
        pa.table({"word": sample.words.words, "lemma": sample.lemmas}), out / "words.parquet"
    )
    return {
        "languages": sample.languages,
        "training_texts": len(sample.texts),
        "contracts": results,
    }


def read_sample(cleaned: Stage) -> Sample:
    sample = pq.read_table(cleaned / "sample.parquet")
    words = pq.read_table(cleaned / "words.parquet").to_pydict()
    word_ids = sample["word_ids"].combine_chunks()
    tokens = Tokens(np.array(word_ids.flatten()), np.array(word_ids.offsets), words["word"])
    return Sample(cleaned.notes["languages"], sample["text"].to_pylist(), tokens, words["lemma"])
