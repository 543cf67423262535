"""Format 3 has themes, in the ledger and in every result's tables, and stories."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from undersong.core.errors import DamageError
from undersong.core.topics import Topics
from undersong.store.atomic import new_file, read_json, write_json
from undersong.store.posts import themed, write_topics
from undersong.store.result import STORY_MEMORY, Result, write_typed
from undersong.store.stories import without_stories, write_stories
from undersong.store.workspace import Workspace
from undersong.tables.parts import write_parts
from undersong.topics import storage
from undersong.topics.theme_ledger import ThemeLedger
from undersong.trends.stories.describing import no_stories
from undersong.trends.stories.memory import StoryMemory


def add_themes(workspace: Workspace) -> None:
    """The published result's come first, so they are those that its model gives on loading."""
    current = Result.current(workspace)
    newest_first = map(Result, reversed(workspace.result_folders()))
    themes, found = ThemeLedger(), {}
    for result in sorted(newest_first, key=lambda result: result != current):
        with suppress(DamageError):  # it is reported when it is needed
            ledger = replace(result.ledger, themes=themes).with_themes(_topics(result))
            found[result] = ledger
            # Names follow the published result, and are not taken back to an older one's.
            themes = ledger.themes.restore(themes)
    for result, ledger in found.items():
        write_typed(result.folder / "ledger.json", replace(ledger, themes=themes))
        with suppress(DamageError):
            _add_to_tables(result, themes)


def add_stories(workspace: Workspace) -> None:
    """Older results have none. The next night searches every day of its window."""
    for result in map(Result, workspace.result_folders()):
        write_json(result.folder / STORY_MEMORY, StoryMemory().to_json())
        with suppress(DamageError):
            posts = without_stories(result.parts("assignments"))
            with new_file(result.folder / "assignments.parquet") as aside:
                write_parts(aside, (part.read() for part in posts))
            write_stories(result.folder, no_stories(), result.summary.feed.timezone)


def _topics(result: Result) -> Topics:
    try:
        return storage.load_topics(result.model)
    except DamageError:  # MLflow may yet restore it
        keywords = [result.ledger.records[topic].keywords for topic in result.ledger.rows]
        return Topics.numbered(np.zeros((len(keywords), 0)), keywords)


def _add_to_tables(result: Result, themes: ThemeLedger) -> None:
    folder, topics = result.folder, result.table("topics")
    topics = topics.assign(theme=topics["topic"].map(themes.of_topic))
    with new_file(folder / "assignments.parquet") as aside:
        write_parts(aside, (part.read() for part in themed(result.parts("assignments"), topics)))
    write_topics(folder, topics, {id: theme.name for id, theme in themes.records.items()})
    with suppress(FileNotFoundError, ValueError):
        summary = read_json(folder / "summary.json")
        write_json(folder / "summary.json", summary | {"themes": topics["theme"].nunique()})
