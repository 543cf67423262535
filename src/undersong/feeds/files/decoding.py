"""A file's text, a block at a time."""

import codecs
import re
from collections.abc import Generator, Iterable, Iterator
from typing import Any

import chardet

from undersong.core.errors import InputError
from undersong.feeds.files.compression import open_bytes
from undersong.feeds.files.locations import File
from undersong.feeds.limits import RECORD_BYTES, require_short_line

BYTES_PER_BLOCK, BYTES_TO_END_A_LINE, BYTES_SAMPLED = 2**20, 10_000, 100_000
UNDECODABLE = re.compile("[\udc80-\udcff]")
"""What stands for a byte that the encoding does not have, so that only its row is spoiled."""
_ASCII = bytes(range(128))
# ASCII, and the quotes, dashes and spaces that Windows code pages share.
_NO_EVIDENCE = _ASCII + "€‚„…‘’“”•–—\xa0".encode("cp1252")
# A few accents fit many code pages, so a rival must score this many times what Windows-1252 does.
DOUBTFUL_LEAD, CLEAR_LEAD = 1.5, 2
NO_CONFIDENCE, LEAST_CONFIDENCE = 0.001, 0.05
BROKEN_SHARE = 0.4  # of the bytes beyond ASCII; East Asian code pages pass for UTF-8 in up to half


def read_utf8(
    file: File, encoding: str | None, notes: dict[str, Any], blocks_at_once: int = 1
) -> Generator[bytes]:
    """Blocks that may end anywhere. The encoding stays open for as long as they are ASCII."""
    notes["encoding"], decoder = "utf-8", None
    with open_bytes(file) as stream:
        while block := stream.read(blocks_at_once * BYTES_PER_BLOCK) + stream.readline(
            BYTES_TO_END_A_LINE
        ):
            if not decoder and (encoding or not block.isascii() or _is_wide(block)):
                block += stream.read(4)  # its only evidence may be half of a character
                notes["encoding"] = codecs.lookup(encoding or _encoding_of(block)).name
                decoder = codecs.getincrementaldecoder(notes["encoding"])("surrogateescape")
            if decoder and not notes["encoding"].startswith("utf-8"):
                block = decoder.decode(block).encode(errors="surrogateescape")
            yield block.removeprefix(codecs.BOM_UTF8)
    if decoder and (rest := decoder.decode(b"", final=True)):
        yield rest.encode(errors="surrogateescape")


def as_text(content: bytes) -> str:
    return content.decode(errors="surrogateescape")


def whole_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Blocks that end where a line does, but for a line that `require_short_line` refuses."""
    rest = b""
    for block in blocks:
        end = block.rfind(b"\n") + 1
        # A carriage return at the very end may be half of a line break.
        if end := max(end, block.rfind(b"\r", end, -1) + 1):
            yield rest + block[:end]
            rest = block[end:]
        elif len(rest := rest + block) > RECORD_BYTES:
            yield rest.rstrip(b"\r")
            rest = b""
    if rest:
        yield rest


def numbered_lines(blocks: Iterable[bytes]) -> Iterator[list[tuple[int, str]]]:
    """Each block's lines, stripped, without the empty ones."""
    first = 1
    for block in whole_lines(blocks):
        require_short_line(block, first)
        lines = [as_text(line).strip().lstrip("\ufeff") for line in block.splitlines()]
        yield [(number, line) for number, line in enumerate(lines, first) if line]
        first += len(lines)


def count_breaks(text: str) -> int:
    alone = text.count("\r") - text.count("\r\n") if "\r" in text else 0
    return text.count("\n") + alone


def _is_wide(block: bytes) -> bool:
    return 0 in block[:4] or block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def _encoding_of(block: bytes) -> str:
    if _is_wide(block):
        return chardet.detect(block[:BYTES_SAMPLED])["encoding"] or "utf-8"
    if not (sample := _telling_cells(block)):
        return "cp1252"
    # chardet rules UTF-8 out for one post that is cut inside a character.
    broken = len(UNDECODABLE.findall(as_text(sample)))
    beyond_ascii = len(sample.translate(None, _ASCII))
    if block.startswith(codecs.BOM_UTF8) or broken <= BROKEN_SHARE * beyond_ascii:
        return "utf-8"
    return _code_page(sample)


def _telling_cells(block: bytes) -> bytes:
    """Ids, plain English and repeats would drown the evidence."""
    start = max(0, len(block) - len(block.lstrip(_NO_EVIDENCE)) - 100)
    cells = re.split(rb'[\r\n"]', block[start : start + BYTES_SAMPLED])
    return b"\n".join(cell for cell in dict.fromkeys(cells) if cell.strip(_NO_EVIDENCE))


def _code_page(sample: bytes) -> str:
    """Windows-1252, unless another that reads the sample differently is well ahead of it."""
    era = chardet.EncodingEra.MODERN_WEB
    ranked = chardet.detect_all(
        sample, ignore_threshold=True, encoding_era=era, prefer_superset=True
    )
    western = chardet.detect(sample, include_encodings=["cp1252"], no_match_encoding=None)
    scores = ((found["encoding"] or "cp1252", found["confidence"]) for found in ranked)
    as_western = sample.decode("cp1252", "replace")
    rivals = (pair for pair in scores if sample.decode(pair[0], "replace") != as_western)
    rival, score = next(rivals, ("cp1252", 0))
    if score >= max(CLEAR_LEAD * western["confidence"], LEAST_CONFIDENCE):
        return rival
    if max(score, NO_CONFIDENCE) < DOUBTFUL_LEAD * western["confidence"]:
        return "cp1252"
    raise InputError(
        "it is not UTF-8, and too little of it shows which encoding it has. "
        "Name it with --encoding, such as cp1252."
    )
