"""Rerun the comparison with BERTopic, Turftopic, k-means and LDA. See docs/benchmarks.md."""

import argparse
import subprocess
import sys
from pathlib import Path

import pandas as pd
import peer_quality
import peer_speed

from undersong import read_posts
from undersong.datasets.corpora import fetch, list_datasets

PARTS = ["quality", "fit", "assign", "large"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("undersong-data"), help="corpora")
    parser.add_argument(
        "--work",
        type=Path,
        default=Path("undersong-data/peers"),
        help="finished quality runs are kept here",
    )
    parser.add_argument("--peers-python", help="default: an environment made under --work")
    parser.add_argument("--tweets", help="a feed of raw posts to assign; default: synthetic")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--corpora", nargs="+", default=peer_quality.CORPORA)
    parser.add_argument("--contenders", nargs="+", default=peer_quality.OURS + peer_quality.PEERS)
    parser.add_argument(
        "--seeds", nargs="+", type=int, default=[0, 1, 2], help="the peers get the first"
    )
    parser.add_argument("--patience", type=float, default=100, help="stop BERTopic at this ratio")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    python = options.peers_python or install_peers(options.work / "venv")

    def corpus(name: str) -> Path:
        return fetch(list_datasets()[name], options.data)

    if "quality" in options.parts:
        corpora = list(map(corpus, options.corpora))
        print(
            peer_quality.measure(corpora, options.contenders, options.seeds, python, options.work)
        )
    if "fit" in options.parts:
        titles = pd.read_parquet(corpus("stc-stackoverflow"))["text"]
        print(*peer_speed.fitting("20,000 titles", titles, python, options.patience), sep="\n")
    if "assign" in options.parts:
        posts = (
            read_posts(options.tweets)["text"] if options.tweets else peer_speed.large_feed(16_000)
        )
        print(*peer_speed.assigning(posts, python), sep="\n")
    if "large" in options.parts:
        print(
            *peer_speed.fitting(
                "200,000 posts", peer_speed.large_feed(200_000), python, options.patience
            ),
            sep="\n",
        )


def install_peers(folder: Path) -> str:
    python = str(folder / "bin" / "python")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    requirements = Path(__file__).with_name("peer-requirements.txt")
    subprocess.run([python, "-m", "pip", "install", "-q", "-r", requirements], check=True)
    return python


if __name__ == "__main__":
    main()
