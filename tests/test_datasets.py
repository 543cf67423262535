import hashlib
from dataclasses import replace

import pandas as pd
import pytest

from undersong import InputError
from undersong.datasets.corpora import fetch, list_datasets
from undersong.datasets.synthetic import synthetic_feed

LAYOUTS = {
    "stackoverflow": {"a.txt": b"first text\r\nsecond\n", "a_label.txt": b"1\n2\n"},
    "m10": {"corpus.tsv": b"first text\ttrain\t1\nsecond\ttest\t2\n"},
    "banking77": {"train.csv": b'text,category\n"first text",1\nsecond,2\n'},
}


def mirrored(name, folder):
    for file, content in LAYOUTS[name].items():
        (folder / file).write_bytes(content)
    hashes = {file: hashlib.sha256(content).hexdigest() for file, content in LAYOUTS[name].items()}
    return replace(list_datasets()[name], source=f"{folder.as_uri()}/", files=hashes, texts=2)


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_becomes_text_and_label(name, tmp_path):
    table = pd.read_parquet(fetch(mirrored(name, tmp_path), tmp_path / "data"))
    assert table.to_dict("list") == {"text": ["first text", "second"], "label": ["1", "2"]}


def test_a_changed_download_is_not_kept(tmp_path):
    dataset = mirrored("m10", tmp_path)
    (tmp_path / "corpus.tsv").write_text("other\ttrain\t1\nsecond\ttest\t2\n")
    with pytest.raises(InputError, match="SHA-256"):
        fetch(dataset, tmp_path / "data")
    assert not (tmp_path / "data").exists()


def test_the_synthetic_feed_is_seeded_and_has_reposts_and_stories():
    feed = synthetic_feed(3000)
    pd.testing.assert_frame_equal(feed, synthetic_feed(3000))
    assert not feed.text.equals(synthetic_feed(3000, seed=1).text)
    assert feed.id.is_unique
    assert feed.text.nunique() > 2800
    assert 0.1 < feed.text.str.startswith("RT @").mean() < 0.2
    days = feed.groupby("label").created_at.agg(lambda times: sorted(set(times.dt.day)))
    assert days[["flood", "festival", "blackout"]].tolist() == [[2, 3, 4], [5, 6], [8]]
    assert len(days["buses"]) == 7
