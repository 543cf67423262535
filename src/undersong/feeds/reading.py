"""Read files into rows, so that every record of the input is accounted for."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from typing import Any
from zipfile import BadZipFile

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError

from undersong.core.errors import InputError, TooFewPostsError
from undersong.core.progress import log, track
from undersong.feeds.columns import ROLES
from undersong.feeds.files.finding import Input, find_files
from undersong.feeds.files.locations import File
from undersong.feeds.formats import delimited, json_posts, lines, parquet, workbook
from undersong.feeds.formats.choosing import choose_format
from undersong.feeds.limits import ROWS_PER_CHUNK
from undersong.feeds.schema import POST_COLUMNS, TEXT
from undersong.feeds.settling.fates import POST, settle
from undersong.feeds.settling.made_up_ids import with_contents
from undersong.feeds.settling.reposts import find_reposts
from undersong.feeds.tidying import tidy, written_times
from undersong.feeds.times import choose_time_format, parse_times
from undersong.settings.feed import NO_COLUMN, FeedSettings
from undersong.tables.parts import Part, regroup

READERS = {
    "delimited": delimited.read,
    "json": json_posts.read,
    "lines": lines.read,
    "parquet": parquet.read,
    "workbook": workbook.read,
}
"""Each yields tables of `line` and the cells of each role, and notes what it inferred."""

Notes = dict[str, Any]


def read_posts(inputs: Input | Iterable[Input], **settings: Any) -> pd.DataFrame:
    """The `id`, `text`, `time` (UTC), `author` and `label` of the posts in files or folders.

    `settings` are the command line's options for reading, such as text, timezone and encoding.
    Repeats and deleted posts are dropped, and unreadable rows are logged and left out. If some
    posts are a platform's reposts, `is_repost` marks them.
    """
    feed = FeedSettings(**settings)
    try:
        return gather_posts(find_files(inputs, any_name=bool(feed.format)).readable, feed)
    except InputError as error:
        error.args = (f"{error}\n{error.sample}".rstrip(),)
        raise


def gather_posts(files: Sequence[File], settings: FeedSettings) -> pd.DataFrame:
    """As `read_posts`, with errors that are safe for Prefect to store."""
    chunks = list(read_files(files, settings, []))
    for problem, count in sum(map(_problems, chunks), Counter[str]()).items():
        log.warning("Left out %d of %d rows: %s.", count, sum(map(len, chunks)), problem)
    settled = settle(list(map(Part.of, chunks)))
    rows = pa.concat_tables(part.rows([POST], [*POST_COLUMNS, "deleted_with"]) for part in settled)
    posts = rows.select(POST_COLUMNS).to_pandas()
    if rows["deleted_with"].null_count == len(rows):
        return posts
    is_repost = find_reposts(rows.to_pandas())
    return posts.assign(is_repost=is_repost) if is_repost.any() else posts


def read_files(
    files: Sequence[File], settings: FeedSettings, notes: list[Notes]
) -> Iterator[pa.Table]:
    """The chunks of a whole feed, which is checked at the end. `notes` gets those of each file."""
    for file in track(files, "reading"):
        notes.append({})
        yield from read_chunks(file, settings, notes[-1])
    require_rows(notes)
    require_named_columns(notes, settings)


def read_chunks(file: File, settings: FeedSettings, notes: Notes) -> Iterator[pa.Table]:
    """A row of `ROW_SCHEMA` for each record. `notes` gets what was inferred, by the end.

    A file that is cut off or mostly bad raises `InputError`, perhaps after some chunks.
    """
    try:
        yield from _read_chunks(file, settings, notes)
    except InputError as error:
        error.args = (f"Cannot read {file}: {error}",)
        raise
    except UnicodeError:
        raise InputError(
            f"Cannot read {file}: it is cut off, or is not {notes.get('encoding', 'such')} text. "
            "Name its encoding with --encoding, such as cp1252 or utf-16."
        ) from None
    except (BadZipFile, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {file}: it is cut off or damaged ({error}).") from None
    except (OSError, NotImplementedError, CalamineError, pa.ArrowException) as error:
        raise InputError(f"Cannot read {file}: {error}") from None


def require_rows(files: list[Notes]) -> None:
    if not any(file["rows"] for file in files):
        raise TooFewPostsError(
            f"There are no posts in {files[0]['path'] if len(files) == 1 else 'these files'}."
        )


def require_named_columns(files: list[Notes], settings: FeedSettings) -> None:
    """One file with a named column is enough: lists of deletions and platforms' files lack some."""
    for role in ROLES if any(file["rows"] for file in files) else ():
        asked = getattr(settings, role)
        if asked not in (None, NO_COLUMN) and not any(role in file["columns"] for file in files):
            raise InputError(f"No file has the column {asked!r} that --{role} names.")


def _read_chunks(file: File, settings: FeedSettings, notes: Notes) -> Iterator[pa.Table]:
    kind = choose_format(file, settings)
    notes |= {"path": str(file), "format": kind, "rows": 0, "columns": {}, "time_format": None}

    def cells(found: Notes) -> Iterator[pa.RecordBatch]:
        for _, alike in groupby(READERS[kind](file, settings, found), lambda table: table.schema):
            for table in filter(len, regroup(alike, ROWS_PER_CHUNK)):
                yield from table.combine_chunks().to_batches()

    dated, only_notices, problems = False, True, Counter[str]()
    for number, batch in enumerate(cells(notes)):
        written = written_times(batch)
        if not notes["time_format"] and written.type == TEXT and written.null_count < len(written):
            # If this chunk leaves the format open, the file is read again, and further.
            ahead = map(written_times, islice(cells({"columns": {}}), number + 1, None))
            notes["time_format"] = choose_time_format(chain([written], ahead), settings)
        times = parse_times(written, notes["time_format"], settings.timezone)
        rows = tidy(batch, written, times, str(file))
        notes["rows"] += len(rows)
        problems += _problems(rows)
        dated = dated or times.null_count < len(rows)
        only_notices = only_notices and pc.all(pc.or_(rows["deleted"], rows["skipped"])).as_py()
        yield with_contents(rows)
    if not settings.encoding and not (guess := notes.get("encoding", "utf")).startswith("utf"):
        log.warning("Read %s as %s. If its letters look wrong, use --encoding.", file, guess)
    notes["undated"] = not dated and not only_notices
    if problems.total() > notes["rows"] / 2:
        raise InputError(f"most of its rows are bad ({problems.most_common(1)[0][0]}).")


def _problems(rows: pa.Table) -> Counter[str]:
    return Counter(rows["problem"].drop_null().to_pylist())
