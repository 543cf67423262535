"""A file's bytes, decompressed by how it starts: browsers unpack files and keep the name."""

import bz2
import gzip
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedReader
from typing import IO, Any
from zipfile import BadZipFile

from undersong.feeds.files.locations import File

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

DAMAGE = (EOFError, BadZipFile, gzip.BadGzipFile, lzma.LZMAError, zlib.error, zstd.ZstdError)
_LARGEST_WINDOW = {zstd.DecompressionParameter.window_log_max: 31}  # 2 GiB, as in Reddit's dumps
_OPENERS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd|[P-_]\x2a\x4d\x18": partial(zstd.open, options=_LARGEST_WINDOW),
}


@contextmanager
def open_bytes(file: File) -> Iterator[IO[bytes]]:
    stored: Any
    with file.open("rb") as stored:
        stream = stored if hasattr(stored, "peek") else BufferedReader(stored)
        start = stream.peek(10)
        openers = (opener for magic, opener in _OPENERS.items() if re.match(magic, start))
        with next(openers, lambda plain: plain)(stream) as content:
            yield content
