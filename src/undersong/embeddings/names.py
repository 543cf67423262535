"""What a vector source's name means. Loads nothing heavy."""

import re
from pathlib import Path

from undersong.core.errors import InputError

GENSIM_NAME = re.compile(r"(glove|word2vec|fasttext)-[a-z0-9-]+")


def vector_file(source: str) -> Path | None:
    """The file behind a source, if it names one. Refuses a source that names nothing."""
    if source in ("encoder", "cbow"):
        return None
    if (path := Path(source).expanduser()).is_file():
        return path.absolute()
    if GENSIM_NAME.fullmatch(source):
        return None
    raise InputError(
        f"The vector source {source!r} is not a file, 'encoder', 'cbow' or a gensim download "
        "such as 'glove-twitter-200'."
    )
