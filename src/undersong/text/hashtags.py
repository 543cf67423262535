"""The hashtags of the training texts. Models read their words, and people read them whole."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from undersong.core.corpus import Corpus, Tokens
from undersong.text.clean import as_column, clean, prose
from undersong.text.lexicon import Lexicon

# Weibo closes a tag with a second sign, which does not open another.
_HASHTAG = regex.compile(r"(?<![A-Za-z0-9&])#(?=\w*\pL)\w+(?:(?<=\p{Han}\w*)#)?")


def find_hashtags(texts: Sequence[str], parts: Iterable[tuple[pa.Array, pa.Array]]) -> list[str]:
    """The tags of each cleaned text, with spaces between, from parts of posts and cleaned posts.

    Where posts differ only in their tags, the alphabet chooses, so that row order does not.
    """
    wanted, found = as_column(texts), [""] * len(texts)
    for posts, cleaned in parts:
        tagged = pc.match_substring_regex(posts := as_column(posts), "[#＃]")
        rows = pc.index_in(as_column(cleaned).filter(tagged), wanted)
        chosen = prose(posts.filter(tagged).filter(rows.is_valid()))
        for row, post in zip(rows.drop_null().to_pylist(), chosen.to_pylist(), strict=True):
            found[row] = max(found[row], " ".join(_HASHTAG.findall(post)))
    return found


@dataclass(frozen=True)
class Hashtags:
    """Those of a corpus. Tags that differ only in case are one, in its commonest spelling."""

    of_texts: Tokens
    lemmas: Tokens
    """For each of `of_texts.words`, the vocabulary words that it is read as in any spelling."""

    @classmethod
    def of(cls, corpus: Corpus, written: Iterable[str], lexicon: Lexicon) -> Self:
        """`written` has each text's tags, as `find_hashtags` gives them."""
        spelt = Tokens.from_lists(tags.split() for tags in written)
        words = lexicon.tokenize(clean(spelt.words)).to_lists()
        entries = {word: entry for entry, word in enumerate(corpus.lemmas.words)}
        entries |= dict(zip(corpus.words.words, corpus.entries.tolist(), strict=True))
        uses = Counter(spelt.ids.tolist())
        spellings = defaultdict[str, list[int]](list)
        for spelling, _ in uses.most_common():
            spellings[spelt.words[spelling].lower()].append(spelling)
        tags, lemmas = np.empty(len(spelt.words), int), []
        for tag, alike in enumerate(spellings.values()):
            tags[alike] = tag
            lemmas.append({entries.get(word, -1) for one in alike for word in words[one]} - {-1})
        flat = np.array([entry for some in lemmas for entry in sorted(some)])
        return cls(
            spelt.recode(tags, [spelt.words[alike[0]] for alike in spellings.values()]),
            Tokens.from_lengths(flat, np.array(list(map(len, lemmas))), corpus.lemmas.words),
        )
