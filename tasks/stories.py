"""Find the stories among every post of a window, and add them to the draft of a result."""

from dataclasses import dataclass, replace
from datetime import time
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import Self

import pandas as pd

from undersong.core.model import Encoder
from undersong.embeddings.encoder import SentenceEncoder
from undersong.models import catalog
from undersong.nightly.publishing import Draft
from undersong.store.atomic import write_json
from undersong.store.result import STORY_MEMORY, Result, read_story_memory
from undersong.store.stages import Notes, Stage, Stages, content_digest, key_of, reuse
from undersong.store.stories import without_stories
from undersong.store.summary import StageUse, Summary
from undersong.store.workspace import Workspace
from undersong.tables.parts import beside, parts_of
from undersong.tasks.gather import cleaned_posts
from undersong.tasks.stage import stage
from undersong.text.lexicon import Lexicon
from undersong.trends.stories.describing import no_stories
from undersong.trends.stories.following import follow_stories
from undersong.trends.stories.word_vectors import word_vectors
from undersong.trends.window import Window


@dataclass(frozen=True)
class Search:
    """Which posts are searched, and how they are read."""

    posts: Stages
    window: Window | None
    until: str | None
    languages: list[str]
    encoder: str | None
    """None beside a model that needs no download."""
    device: str

    @classmethod
    def of(cls, stages: Stages, summary: Summary, device: str) -> Self:
        feed, model, settings = summary.feed, summary.training.model, summary.training.settings
        kind = catalog.entry(settings["model"])
        has_own_vectors = kind.has_word_table and settings["vectors"] != "encoder"
        is_offline = kind.is_self_contained or has_own_vectors
        encoder = None if is_offline else model.encoder
        posts = {name: stages[name] for name in ("validate", "clean")}
        return cls(posts, feed.days, feed.until, model.languages, encoder, device)

    def encode(self, lexicon: Lexicon) -> Encoder:
        if self.encoder:
            return SentenceEncoder(self.encoder, self.device)
        return partial(word_vectors, lexicon)


@stage
def stories(out: Path, search: Search, remembered: Path | None, first_id: int, anew: bool) -> Notes:
    """`anew` searches the days that are settled in the `remembered` stories too."""
    posts, memory = cleaned_posts(search.posts), read_story_memory(remembered)
    memory = replace(memory, next_id=first_id, settled=[] if anew else memory.settled)
    if search.window:
        lexicon = Lexicon(search.languages)
        until = time.fromisoformat(search.until) if search.until else None
        found = follow_stories(posts, search.window, lexicon, search.encode(lexicon), memory, until)
        table, memory, marks = found.table, found.memory, map(found.columns, range(len(posts)))
    else:
        table = no_stories()
        marks = map(methodcaller("read", ["story", "is_copy"]), without_stories(posts))
    for part, columns in zip(posts, marks, strict=True):
        part.write(out / "marks", columns)
    table.to_parquet(out / "stories.parquet", index=False)
    write_json(out / STORY_MEMORY, memory.to_json())
    return {"search": key_of([search]), "next_story": memory.next_id}


def with_stories(
    workspace: Workspace, stages: Stages, draft: Draft, champion: Result | None, device: str
) -> Draft:
    search, work = Search.of(stages, draft.summary, device), draft.summary.work
    is_run = draft.summary.release.command == "run"
    is_same_feed = champion and (not is_run or _paths(champion.summary) & _paths(draft.summary))
    remembered = champion.story_memory if champion and is_same_feed else None
    found = (champion and _searched_by(champion, workspace, search)) or stories(
        workspace, search, remembered, draft.state.next_story, is_run
    )
    used = work.stages | {"stories": StageUse(found.seconds, found.reused, found.folder.name)}
    assert not isinstance(draft.posts, Result)
    return replace(
        draft,
        summary=replace(draft.summary, work=replace(work, stages=used)),
        state=replace(draft.state, next_story=found.notes["next_story"]),
        posts=beside(draft.posts, parts_of(found / "marks")),
        files={**draft.files, STORY_MEMORY: found / STORY_MEMORY},
        stories=pd.read_parquet(found / "stories.parquet"),
    )


def _searched_by(champion: Result, workspace: Workspace, search: Search) -> Stage | None:
    """Its own stage, if that was the same search. A stage's name cannot say so, for the memory."""
    use = champion.summary.work.stages.get("stories")
    found = reuse("stories", workspace.stages / use.folder) if use else None
    if not found or found.notes["search"] != key_of([search]):
        return None
    is_latest = content_digest(found / STORY_MEMORY) == content_digest(champion.story_memory)
    return found if is_latest else None


def _paths(summary: Summary) -> set[str]:
    return {file["path"] for file in summary.feed.data.files}
