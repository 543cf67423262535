"""Ids as exports wrap them, and as spreadsheets damage them."""

import pyarrow as pa
import pyarrow.compute as pc

from undersong.feeds.strings import byte_values

IDS_PROBED = 1000
_WRAPPED = r"""^(?:=?"(\d+)"|'(\d+)'?|(\d+)\.0)$"""
_IN_EXPONENT_FORM = r"^\d([.,]\d+)?[eE]\+\d+$"
_ZEROS_AFTER_15_DIGITS = r"^\d{15}0{3,5}$"


def usable_ids(ids: pa.Array, deleted: pa.Array) -> pa.Array:
    """Null where digits were lost, for such an id would name other posts too."""
    content = byte_values(ids).tobytes()
    if any(mark in content for mark in b"\"'.+"):
        ids = pc.replace_substring_regex(ids, _WRAPPED, r"\1\2\3")
        ids = pc.if_else(pc.match_substring_regex(ids, _IN_EXPONENT_FORM), None, ids)
    # A real id may end in zeros by chance, so it takes most of them to show damage.
    if (pc.mean(_end_in_zeros(ids[:IDS_PROBED])).as_py() or 0) > 0.5:
        rounded = _end_in_zeros(ids)
        are_distinct = len(ids.filter(rounded).unique()) == rounded.true_count
        ids = pc.if_else(pc.and_(rounded, deleted) if are_distinct else rounded, None, ids)
    return ids


def _end_in_zeros(ids: pa.Array) -> pa.Array:
    return pc.match_substring_regex(ids, _ZEROS_AFTER_15_DIGITS)
