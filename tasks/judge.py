from dataclasses import replace

from undersong.core.topics import ShownId
from undersong.nightly.gate import Contest
from undersong.store.result import Result
from undersong.store.stages import Stages
from undersong.tasks.gather import read_texts
from undersong.tasks.stage import plain_task
from undersong.topics import storage


@plain_task
def judge(stages: Stages, champion: Result | None, device: str) -> Contest:
    """Set the new model beside the champion, on tonight's sample."""
    reigning = None
    if champion:  # with each topic under its own id, so that analysts' merges change no score
        reigning, _ = storage.load(champion.model, device)
        own_ids = list(map(ShownId, champion.ledger.rows))
        reigning = replace(reigning, topics=replace(reigning.topics, ids=own_ids))
    challenger = storage.load_once(stages["train"] / "model", device)
    return Contest.hold(challenger, reigning, read_texts(stages))
