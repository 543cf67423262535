"""Turn the cells that a reader found into rows of `ROW_SCHEMA`."""

import pyarrow as pa
import pyarrow.compute as pc

from undersong.feeds.exporters import are_private, as_posted, of_kind
from undersong.feeds.limits import POST_CHARACTERS
from undersong.feeds.schema import NAMES, ROW_SCHEMA, TEXT

CHARACTERS_KEPT = 1000  # of a post that is too long
IDS_PROBED = 1000  # more would be no surer that a spreadsheet has rounded them
_SAYS_DELETED = r"(?i)^(true|t|yes|y|deleted|[1-9]\d*(\.\d*)?|.*\b(19|20)\d\d\b.*)$"  # or says when
# What databases, pandas and spreadsheets write where there is no value.
_PLACEHOLDERS = r"NULL null NA N/A n/a #N/A <NA> NaT NaN nan None \N".split()


def tidy(cells: pa.RecordBatch, written: pa.Array, times: pa.Array, file: str) -> pa.Table:
    """`cells` has `line` and any other columns of a row, still as text; `written` its times."""
    given = dict(zip(cells.column_names, cells.columns, strict=True))
    row = {field.name: pa.nulls(len(cells), field.type) for field in ROW_SCHEMA} | given
    marks = _trimmed(row["deleted"].cast(TEXT))
    deleted = pc.match_substring_regex(marks, _SAYS_DELETED).fill_null(False)
    ids, private = _usable_ids(row["id"], deleted), are_private(given)
    skipped = pc.or_(row["skipped"].fill_null(False), private)
    text = _where(private, "", as_posted(given, row["text"].fill_null(""), ids))
    problem = _where(
        pc.and_(written.is_valid(), times.is_null()), "unreadable time", row["problem"]
    )
    if "text" not in given:
        problem = problem.fill_null("no text field")
    if pc.max(pc.binary_length(text)).as_py() > POST_CHARACTERS:
        too_long = pc.greater(pc.utf8_length(text), POST_CHARACTERS)
        problem = _where(too_long, f"longer than {POST_CHARACTERS:,} characters", problem)
        text = pc.if_else(too_long, pc.utf8_slice_codeunits(text, 0, CHARACTERS_KEPT), text)
    names_nothing = pc.and_(deleted, pc.and_(ids.is_null(), pc.equal(text, "")))
    problem = _where(deleted, None, problem)
    if originals := [_usable_ids(column, deleted) for column in of_kind(given, "reposted")]:
        names = zip(*(column.to_pylist() for column in originals), strict=True)
        real = ([name for name in some if name not in (None, "0")] for some in names)
        row["deleted_with"] = pa.array([some or None for some in real], NAMES)
    row |= {
        "id": _where(skipped, "", ids),  # so that none is made up
        "text": text,
        "time": times,
        "author": _where(private, None, _trimmed(row["author"])),
        "label": _trimmed(row["label"]),
        "file": pa.repeat(pa.scalar(file, TEXT), len(cells)),
        "problem": _where(names_nothing, "a deletion whose id is missing or damaged", problem),
        "deleted": pc.and_not(deleted, names_nothing),
        "skipped": skipped,
    }
    return pa.table(row, ROW_SCHEMA)


def written_times(cells: pa.RecordBatch) -> pa.Array:
    """With the clock, where the file has it in a column of its own."""
    if "time" not in cells.column_names:
        return pa.nulls(len(cells), TEXT)
    if cells["time"].type != TEXT:
        return cells["time"]
    dates = _trimmed(cells["time"], *_PLACEHOLDERS)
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


def _usable_ids(ids: pa.Array, deleted: pa.Array) -> pa.Array:
    """Null where a spreadsheet has lost digits, for such an id would name other posts too."""
    if pc.ascii_is_decimal(ids).false_count:
        ids = _trimmed(ids, *_PLACEHOLDERS)
        ids = pc.replace_substring_regex(ids, r"""^(?:=?"(\d+)"|'(\d+)'?|(\d+)\.0)$""", r"\1\2\3")
        ids = _where(pc.match_substring_regex(ids, r"^\d([.,]\d+)?[eE]\+\d+$"), None, ids)
    # A real id may end in zeros by chance, so it takes most of them to show damage.
    zeros = r"^\d{15}0{3,5}$"
    if (pc.mean(pc.match_substring_regex(ids[:IDS_PROBED], zeros)).as_py() or 0) > 0.5:
        rounded = pc.match_substring_regex(ids, zeros)
        are_distinct = len(ids.filter(rounded).unique()) == rounded.true_count
        ids = _where(pc.and_(rounded, deleted) if are_distinct else rounded, None, ids)
    return ids


def _trimmed(cells: pa.Array, *placeholders: str) -> pa.Array:
    """And null if nothing is left, or only a placeholder."""
    cells = pc.utf8_trim_whitespace(cells)
    return _where(pc.is_in(cells, pa.array(["", *placeholders], TEXT)), None, cells)


def _where(chosen: pa.Array, value: str | None, others: pa.Array) -> pa.Array:
    return pc.if_else(chosen, pa.scalar(value, TEXT), others) if chosen.true_count else others
