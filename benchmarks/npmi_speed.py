"""NPMI beside gensim's `c_npmi`: the same value, and the time that each takes."""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel

from undersong.core.corpus import Tokens
from undersong.datasets.corpora import fetch, list_datasets
from undersong.metrics.coherence import npmi

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--data", type=Path, default=Path("undersong-data"), help="corpora")
data = parser.parse_args().data
for name in ("stackoverflow", "bbcnews"):
    texts = [text.split() for text in pd.read_parquet(fetch(list_datasets()[name], data))["text"]]
    tokens, dictionary = Tokens.from_lists(texts), Dictionary(texts)
    common = [word for word, _ in dictionary.most_common(1000)]
    topics = np.random.default_rng(0).choice(common, (50, 10), replace=False).tolist()
    started = time.perf_counter()
    ours = npmi(topics, tokens)
    between = time.perf_counter()
    theirs = CoherenceModel(
        topics=topics, texts=texts, dictionary=dictionary, coherence="c_npmi", processes=1
    ).get_coherence()
    ratio = (time.perf_counter() - between) / (between - started)
    print(f"{name}: {ours:.9f} against gensim's {theirs:.9f}, {ratio:.0f} times faster")
