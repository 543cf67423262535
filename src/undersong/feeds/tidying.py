"""Turn the cells that a reader found into rows of `ROW_SCHEMA`."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from undersong.feeds.ids import usable_ids
from undersong.feeds.limits import POST_CHARACTERS
from undersong.feeds.schema import ROW_SCHEMA, TEXT
from undersong.feeds.strings import bounds, byte_values, without_placeholders
from undersong.feeds.times.choosing import TimeFormat, parse_times

CHARACTERS_KEPT = 1000  # of a post that is too long
_SAYS_DELETED = r"(?i)^(true|t|yes|y|deleted|[1-9]\d*(\.\d*)?|.*\b(19|20)\d\d\b.*)$"  # or says when
_PRIVATE = pa.array(["private", "direct", "limited"], TEXT)


def tidy(
    cells: pa.RecordBatch,
    written: pa.Array,
    file: pa.Array,
    time_format: TimeFormat | None,
    zone: str,
) -> pa.Table:
    """`cells` has `line` and any other columns of a row, still as text; `written` its times."""
    size = len(cells)
    given = dict(zip(cells.column_names, cells.columns, strict=True))
    row = {
        field.name: given[field.name] if field.name in given else pa.nulls(size, field.type)
        for field in ROW_SCHEMA
    }
    skipped, problem = row["skipped"].fill_null(False), row["problem"]
    if "visibility" in given:
        private = pc.is_in(given["visibility"], _PRIVATE)
        row |= {name: _where(private, None, row[name]) for name in ("text", "author")}
        skipped = pc.or_(skipped, private)
    deleted = pa.repeat(False, size)
    if row["deleted"].null_count < size:
        deleted = pc.match_substring_regex(_trimmed(row["deleted"]), _SAYS_DELETED).fill_null(False)
    ids = usable_ids(without_placeholders(_trimmed(row["id"])), deleted)
    times = parse_times(written, time_format, zone)
    if times.null_count > written.null_count:
        unreadable = pc.and_(written.is_valid(), times.is_null())
        problem = _where(unreadable, "unreadable time", problem)
    if "text" not in given:
        problem = problem.fill_null("no text field")
    text = row["text"].fill_null("") if row["text"].null_count else row["text"]
    if pc.max(pc.binary_length(text)).as_py() > POST_CHARACTERS:
        too_long = pc.greater(pc.utf8_length(text), POST_CHARACTERS)
        problem = _where(too_long, f"longer than {POST_CHARACTERS:,} characters", problem)
        text = pc.if_else(too_long, pc.utf8_slice_codeunits(text, 0, CHARACTERS_KEPT), text)
    if deleted.true_count:
        names_nothing = pc.and_(deleted, pc.and_(ids.is_null(), pc.equal(text, "")))
        deleted = pc.and_not(deleted, names_nothing)
        problem = _where(deleted, None, problem)
        problem = _where(names_nothing, "a deletion whose id is missing or damaged", problem)
    row |= {
        "id": _where(skipped, "", ids),  # so that none is made up
        "text": text,
        "time": times,
        "author": _trimmed(row["author"]),
        "label": _trimmed(row["label"]),
        "file": file[:size],
        "problem": problem,
        "deleted": deleted,
        "skipped": skipped,
    }
    return pa.table(row, ROW_SCHEMA)


def written_times(cells: pa.RecordBatch) -> pa.Array:
    """With the clock, where the file has it in a column of its own."""
    if "time" not in cells.column_names:
        return pa.nulls(len(cells), TEXT)
    if cells["time"].type != TEXT:
        return cells["time"]
    dates = without_placeholders(_trimmed(cells["time"]))
    if "clock" not in cells.column_names or cells["clock"].null_count == len(cells):
        return dates
    clocks = _trimmed(cells["clock"])
    days = pc.replace_substring_regex(dates, r"[ T]0?0:00(:00(\.0+)?)?$", "")
    are_parts = pc.and_not(
        pc.match_substring_regex(clocks, r"^\d\d?:\d\d"),
        pc.match_substring_regex(days, r":|^\d{5,}([.,]\d*)?$"),
    )
    joined = pc.binary_join_element_wise(days, clocks, pa.scalar(" ", TEXT))
    return pc.if_else(are_parts.fill_null(False), joined, dates)


def _trimmed(cells: pa.Array) -> pa.Array:
    """And null if nothing is left."""
    if cells.null_count == len(cells):
        return cells
    edges, content = bounds(cells), byte_values(cells)
    if not len(content):
        return pa.nulls(len(cells), TEXT)
    outermost = (content.take(edges - edges[0] - step, mode="clip") for step in (0, 1))
    if content.min() <= ord(" ") and min(map(np.min, outermost)) <= ord(" "):
        cells = pc.utf8_trim_whitespace(cells)
    return _where(pa.array(np.diff(bounds(cells)) == 0), None, cells)


def _where(chosen: pa.Array, value: str | None, others: pa.Array) -> pa.Array:
    return pc.if_else(chosen, pa.scalar(value, TEXT), others) if chosen.true_count else others
