from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from undersong.core.parts import Part, parts_of
from undersong.core.progress import track
from undersong.core.spreading import spread
from undersong.store.stages import Notes, Stage
from undersong.tasks.stage import Stages, stage
from undersong.text.clean import clean as clean_texts
from undersong.text.sample import training_texts


@stage
def clean(out: Path, validated: Stage) -> Notes:
    """Clean every post, and choose the distinct texts that will be trained on."""
    list(spread(partial(clean_part, out), track(parts_of(validated / "posts"), "cleaning")))
    texts = training_texts(part.read()["cleaned"] for part in parts_of(out / "cleaned"))
    pq.write_table(pa.table({"text": pa.array(texts, pa.large_string())}), out / "texts.parquet")
    return {"training_texts": len(texts)}


def clean_part(out: Path, part: Part) -> None:
    part.write(out / "cleaned", pa.table({"cleaned": clean_texts(part.read(["text"])["text"])}))


def cleaned_posts(stages: Stages) -> list[Part]:
    return parts_of(stages["validate"] / "posts", stages["clean"] / "cleaned")


def read_texts(stages: Stages) -> list[str]:
    texts: list[str] = pq.read_table(stages["clean"] / "texts.parquet")["text"].to_pylist()
    return texts
