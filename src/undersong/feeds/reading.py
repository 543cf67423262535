"""Read files into one table of posts, in which every input row has a row."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from undersong.core.errors import InputError, TooFewPostsError
from undersong.core.progress import log, track
from undersong.feeds.columns import ROLES
from undersong.feeds.files import Input, find_files, reader_name
from undersong.feeds.rows import Rows
from undersong.feeds.schema import POST_COLUMNS, ROW_SCHEMA
from undersong.feeds.settings import NO_COLUMN, FeedSettings
from undersong.feeds.times import parse_times

WITHDRAWN = ("[deleted]", "[removed]")
_SAYS_DELETED = r"(?i)true|t|yes|y|deleted|[1-9]\d*(\.\d*)?|.*\b(19|20)\d\d\b.*"  # or says when
_ROUNDED_BY_SPREADSHEET = r"\d([.,]\d+)?[eE]\+\d+"


@dataclass(frozen=True)
class Feed:
    rows: pd.DataFrame
    """The post's columns, `file`, `line`, `deleted`, and `problem`: why a row is unusable."""
    files: list[dict[str, Any]]
    """What was inferred about each file."""


def read_posts(inputs: Input | Iterable[Input], **settings: Any) -> pd.DataFrame:
    """The posts in files, folders and globs: `id`, `text`, `time` (UTC), `author` and `label`.

    `settings` are those of the command line: text, id, time, author, label, timezone,
    time_format and encoding. Repeats are dropped, and unreadable rows are logged and left out.
    """
    rows = read_feed(find_files(inputs).readable, FeedSettings(**settings)).rows
    for problem, count in rows["problem"].value_counts().items():
        log.warning("Left out %d of %d rows: %s.", count, len(rows), problem)
    return drop_repeats(rows[rows["problem"].isna() & ~are_deleted(rows)])[POST_COLUMNS]


def read_chunks(file: Path, settings: FeedSettings, notes: dict[str, Any]) -> Iterator[pa.Table]:
    """A row of `ROW_SCHEMA` for each record. `notes` gets what was inferred, by the end."""
    frame, found = read_file(file, settings)
    notes.update(found)
    frame = frame.assign(skipped=False, revision=None, identity=None, repost_of=None)
    table = pa.Table.from_pandas(frame, ROW_SCHEMA, preserve_index=False).replace_schema_metadata()
    for start in range(0, len(table), 100_000):
        yield table.slice(start, 100_000)


def read_feed(paths: list[Path], settings: FeedSettings) -> Feed:
    frames, notes = zip(
        *(read_file(path, settings) for path in track(paths, "reading")), strict=True
    )
    require_rows(list(notes))
    require_deletions(list(notes), settings)
    return Feed(combine(list(frames)), list(notes))


def require_rows(files: list[dict[str, Any]]) -> None:
    if not any(file["rows"] for file in files):
        raise TooFewPostsError(
            f"There are no posts in {files[0]['path'] if len(files) == 1 else 'these files'}."
        )


def require_deletions(files: list[dict[str, Any]], settings: FeedSettings) -> None:
    """Deletions may come in files of their own, so one file with the column is enough."""
    if settings.deleted not in (None, NO_COLUMN) and not any(
        "deleted" in file["columns"] for file in files
    ):
        raise InputError(f"No file has the column {settings.deleted!r} that --deleted names.")


def combine(frames: list[pd.DataFrame]) -> pd.DataFrame:
    rows = pd.concat(frames, ignore_index=True)
    if (unnamed := rows["id"].isna()).any():
        rows.loc[unnamed, "id"] = _made_up_ids(rows[unnamed])
    return rows


def are_deleted(rows: pd.DataFrame) -> pd.Series:
    """The notices of deletion, and the posts that they name, in whichever file."""
    withdrawn = rows["text"].isin(WITHDRAWN)
    # An export that blanks a post keeps its time; ids alone may restart in each file.
    suspects = rows.loc[rows["id"].isin(rows["id"][withdrawn]), ["id", "time"]]
    blanked = pd.MultiIndex.from_frame(suspects).isin(
        pd.MultiIndex.from_frame(rows.loc[withdrawn, ["id", "time"]])
    )
    return rows["id"].isin(rows["id"][rows["deleted"]]) | rows.index.isin(suspects.index[blanked])


def drop_repeats(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for a post that was delivered twice. An id alone proves nothing: ids get damaged."""
    suspects = rows[rows["id"].duplicated(keep=False)].sort_values(["time", "label"])
    return rows.drop(suspects.index[suspects.duplicated(["id", "text", "author"])]).reset_index(
        drop=True
    )


def read_file(path: Path, settings: FeedSettings) -> tuple[pd.DataFrame, dict[str, Any]]:
    reader = reader_name(path)
    try:
        rows: Rows = import_module(f"undersong.feeds.{reader}").read(path, settings)
        frame, time_format = _tidy(rows, settings)
        problems = frame["problem"].value_counts()
        if problems.sum() > len(frame) / 2:
            raise InputError(f"most of its rows are bad ({problems.index[0]}).")
    except InputError as error:
        raise InputError(f"Cannot read {path}: {error}") from None
    except UnicodeError:
        raise InputError(
            f"Cannot read {path}: it is not {settings.encoding.removesuffix('-sig')} text. Name "
            "its encoding with --encoding, such as cp1252 or utf-16."
        ) from None
    except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    undated = bool(frame["time"].isna().all() and not frame["deleted"].all())
    note = {"path": str(path), "format": reader, "rows": len(frame), "columns": dict(rows.columns)}
    return frame.assign(file=str(path)), note | {"time_format": time_format, "undated": undated}


def _tidy(rows: Rows, settings: FeedSettings) -> tuple[pd.DataFrame, str | None]:
    frame = rows.table.to_pandas()
    for role in ROLES:
        if role not in frame:
            frame[role] = pd.Series(index=frame.index, dtype="str")
        elif role != "text" and frame[role].dtype == "str":
            stripped = frame[role].str.strip()
            frame[role] = stripped.mask(stripped == "")
    times, time_format = parse_times(frame["time"], settings)
    deleted = frame["deleted"].astype("str").str.fullmatch(_SAYS_DELETED)
    problem = frame["problem"].mask(frame["time"].notna() & times.isna(), "unreadable time")
    if "text" not in rows.columns:
        problem = problem.fillna("no text field")
    return frame.assign(
        id=frame["id"].mask(frame["id"].str.fullmatch(_ROUNDED_BY_SPREADSHEET)),
        text=frame["text"].fillna(""),
        time=times,
        deleted=deleted,
        problem=problem.mask(deleted),
    )[[*POST_COLUMNS, "line", "problem", "deleted"]], time_format


def _made_up_ids(rows: pd.DataFrame) -> pd.Series:
    """From a post's content, so that they hold in any row order.

    Copies are numbered. With a time they are numbered within each file, so that overlapping
    deliveries give the same post the same id.
    """
    content = pd.util.hash_pandas_object(rows[["text", "time", "author"]], index=False)
    copy = content.groupby([content, rows["file"].where(rows["time"].notna(), "")]).cumcount()
    return "auto-" + content.astype("str") + "-" + copy.astype("str")
