"""A file's bytes and its text, a block at a time."""

import codecs
import re
from collections.abc import Generator, Iterable, Iterator
from io import BufferedReader
from itertools import islice
from typing import Any

import chardet
from xopen import xopen

from undersong.core.errors import InputError
from undersong.feeds.files.locations import File
from undersong.feeds.limits import RECORD_BYTES, TOO_LONG

BYTES_PER_BLOCK = 2**20  # more is faster to parse, and takes more memory
CELLS_SAMPLED = 1000  # more would tell code pages apart no better, and slow every file
CONTEXT_BYTES = 100  # of ASCII; less takes a lone accent for Cyrillic, more misses a rare letter
LEAST_EVIDENCE = 4  # letters beyond ASCII; fewer fit many code pages, and are mostly Western
AMPLE_EVIDENCE = 20  # letters; with more, one odd word does not put Windows-1252 in doubt
UNDECODABLE = re.compile("[\udc80-\udcff]")
"""What stands for a byte that the encoding does not have, so that only its row is spoiled."""
_SKIPPABLE_FRAME = re.compile(rb"[P-_]\x2a\x4d\x18")  # zstd may start so, unknown to xopen
# Western accents often pass for these, so they need an š, ž, đ or ư (in cp1252: ð, þ, ý).
_BALTIC_OR_VIETNAMESE = re.compile(rb"[\xf0\xfe\xfd]")
# Other languages, read as cp1252: ð, ý or þ, a sign in a word, ¿ without ?, or all accents.
_NOT_WESTERN = re.compile(
    rb"[\xdd\xde\xf0\xfd\xfe]|[a-z][\xb3\xb9\xbf][a-z]|\xbf[^?]*$|[\xc0-\xff]{4}"
)
_UTF_16 = re.compile(rb"\xff\xfe|\xfe\xff|.{,3}\0")


class _Nameless(BufferedReader):
    name = ""  # so that xopen goes by content: browsers unpack a file and keep its name


def decompressed(stored: Any) -> Any:
    stream = _Nameless(stored)
    is_pzstd = _SKIPPABLE_FRAME.match(stream.peek(4))
    return xopen(stream, "rb", threads=0, format="zst" if is_pzstd else None)


def read_bytes(file: File, blocks_at_once: int = 1) -> Generator[bytes]:
    """Decompressed. A block ends with a line, unless that line is longer than a block."""
    size = blocks_at_once * BYTES_PER_BLOCK
    try:
        with file.open("rb") as stored, decompressed(stored) as stream:
            while block := stream.read(size) + stream.readline(size):
                yield block
    except OSError:
        raise
    except Exception as error:  # each decompressor has its own
        raise InputError(f"it is cut off or damaged ({error}).") from None


def read_utf8(
    file: File, encoding: str | None, notes: dict[str, Any], blocks_at_once: int = 1
) -> Generator[bytes]:
    """Blocks that may end anywhere. The encoding stays open for as long as they are ASCII."""
    notes["encoding"], decoder = "utf-8", None
    for block in read_bytes(file, blocks_at_once):
        if not decoder and (encoding or not block.isascii() or _UTF_16.match(block)):
            notes["encoding"] = codecs.lookup(encoding or _encoding_of(block)).name
            decoder = codecs.getincrementaldecoder(notes["encoding"])("surrogateescape")
        if decoder and not notes["encoding"].startswith("utf-8"):
            block = decoder.decode(block).encode(errors="surrogateescape")
        yield block.removeprefix(codecs.BOM_UTF8)
    if decoder and (rest := decoder.decode(b"", final=True)):
        yield rest.encode(errors="surrogateescape")


def _encoding_of(block: bytes) -> str:
    if _UTF_16.match(block):
        return _detect(block)
    if len(block) > BYTES_PER_BLOCK:  # so it may end inside a character
        block = block.rstrip(bytes(range(128, 256)))
    # Ids and plain English would drown the evidence.
    every = (found[0] for found in re.finditer(rb'[^\0-\x1f",;]+', block))
    cells = dict.fromkeys(islice((c for c in every if not c.isascii()), CELLS_SAMPLED))
    broken = [cell for cell in cells if UNDECODABLE.search(as_text(cell))]
    # Exports cut posts inside a character, and chardet rules UTF-8 out for one such post.
    if block.startswith(codecs.BOM_UTF8) or 2 * len(broken) <= len(cells):
        return "utf-8"
    sample = b" ".join([*re.findall(rb"[ -~]+", block[:CONTEXT_BYTES]), *broken, b""])
    evidence = sum(byte > 127 for cell in broken for byte in cell)
    encoding = "cp1252" if evidence < LEAST_EVIDENCE else _detect(sample)
    if encoding == "cp1252" and evidence < AMPLE_EVIDENCE and _NOT_WESTERN.search(sample):
        raise InputError(
            "it is not UTF-8, and too few of its letters tell which code page it is in. "
            "Name one with --encoding, such as cp1250, cp1251, cp1252 or cp1254."
        )
    return encoding


def _detect(sample: bytes) -> str:
    found = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=None if _BALTIC_OR_VIETNAMESE.search(sample) else ["cp1257", "cp1258"],
        prefer_superset=True,
    )
    return codecs.lookup(found["encoding"] or "utf-8").name


def as_text(content: bytes) -> str:
    return content.decode(errors="surrogateescape")


def whole_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Blocks that end where a line does."""
    rest = b""
    for block in blocks:
        end = block.rfind(b"\n") + 1
        # A carriage return at the very end may be half of a line break.
        if end := max(end, block.rfind(b"\r", end, -1) + 1):
            yield rest + block[:end]
            rest = block[end:]
        elif len(rest := rest + block) > RECORD_BYTES:
            raise InputError(f"it has {TOO_LONG}.")
    if rest:
        yield rest


def numbered_lines(blocks: Iterable[bytes]) -> Iterator[list[tuple[int, str]]]:
    """Each block's lines, stripped, without the empty ones."""
    first = 1
    for block in whole_lines(blocks):
        lines = [as_text(line).strip().lstrip("\ufeff") for line in block.splitlines()]
        yield [(number, line) for number, line in enumerate(lines, first) if line]
        first += len(lines)


def count_breaks(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")
