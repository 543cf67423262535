"""Rerun the first paper's whole study: eight models, three embedding modes, ten corpora.

Other arguments, such as `--preset paper` or `--vectors FILE`, go to `undersong compare`.
A stopped study resumes.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd

from undersong.datasets.corpora import fetch, list_datasets

CORPORA = (
    "bbcnews 20newsgroups searchsnippets trectweet biomedical googlenews m10 dblp pascalflickr "
    "stackoverflow"
)
MODELS = "nvdm,nvlda,prodlda,gsm,gsb,rsb,wlda,nstm"
GRID = f"--models {MODELS} --embeddings scratch,frozen,finetune --topics 50"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--data", type=Path, default=Path("undersong-data"), help="corpora")
parser.add_argument("--corpora", nargs="+", default=CORPORA.split())
parser.add_argument("--output", type=Path, default=Path("undersong-data/neural-study.csv"))
options, passed_on = parser.parse_known_args()
boards = {}
for name in options.corpora:
    corpus = fetch(list_datasets()[name], options.data)
    command = ["compare", str(corpus), *GRID.split(), "--experiment", name, *passed_on, "--json"]
    result = subprocess.check_output([sys.executable, "-m", "undersong", *command])
    boards[name] = pd.DataFrame(json.loads(result)["leaderboard"])
study = pd.concat(boards, names=["corpus"]).reset_index("corpus")
options.output.parent.mkdir(parents=True, exist_ok=True)
study.to_csv(options.output, index=False)
print(study.pivot_table(["nmi", "npmi"], "model", "embeddings").round(3))
print(f"Every metric on every corpus: {options.output}")
