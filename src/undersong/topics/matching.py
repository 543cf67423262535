"""Decide which of tonight's topics are yesterday's. It needs only assignments and top words."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.feature_extraction import DictVectorizer
from sklearn.preprocessing import normalize

from undersong.core.topics import Row, TopicId, Topics, top_word_ids
from undersong.core.vocabulary import Vocabulary
from undersong.tables.database import database, load
from undersong.tables.parts import Part
from undersong.topics.ledger import Ledger, Record, moved

SIGNATURE_WORDS = 30
"""Fewer would lose a topic whose top words shift; more would add words that all topics share."""
MIN_OVERLAP = 0.25
"""Posts in both topics, over the geometric mean of their sizes."""
RELATED = 0.15
"""Yesterday's model files a new story under its nearest topic, so shared posts are not enough."""
SAME_WORDS = 0.5
"""Enough without shared posts. Lower would bring a dormant id back for another subject."""
SAME_SUBJECT = 0.3
"""With the keywords that a topic began with. Small steps, night by night, would lead anywhere."""
MAX_RETIRED = 0.02
"""The share of posts that may change their id in one night because their topics have turned."""
MAJORITY = 0.5


def advance(
    ledger: Ledger,
    topics: Topics,
    vocabulary: Vocabulary,
    before: np.ndarray,
    after: np.ndarray,
    date: str | None,
) -> Ledger:
    """`before` has the old model's id for some texts and `after` the new one's row, or -1."""
    signatures = _signatures(topics, vocabulary)
    ids = sorted(ledger.records)  # ids are handed out in order, and never dropped
    earlier = [ledger.records[topic] for topic in ids]
    alike = _cosines([record.signature for record in earlier], signatures)
    subjects = [record.subject or record.keywords for record in earlier]
    faithful = _cosines(list(map(_as_read, subjects)), list(map(_as_read, topics.keywords)))
    shared = np.zeros((len(ids) + 1, len(topics) + 1))  # the last row and column are for -1
    np.add.at(shared, (before, after), 1)
    old_sizes, new_sizes = shared.sum(axis=1)[:-1].clip(1), shared.sum(axis=0)[:-1].clip(1)
    shared = shared[:-1, :-1] * (alike >= RELATED)
    has_turned = _turned(faithful, shared / max(len(before), 1))
    alike[has_turned] = shared[has_turned] = 0
    overlap = shared / np.sqrt(np.outer(old_sizes, new_sizes))
    merit = np.where((overlap >= MIN_OVERLAP) | (alike >= SAME_WORDS), overlap + faithful, 0)
    pairs = zip(*linear_sum_assignment(merit, maximize=True), strict=True)
    known = {Row(int(row)): ids[topic] for topic, row in pairs if merit[topic, row]}

    unused = map(TopicId, count(len(ids)))
    rows = [known[row] if row in known else next(unused) for row in map(Row, range(len(topics)))]
    records = dict(ledger.records)
    for row, topic in enumerate(rows):  # one that changed state on this same date keeps that state
        subject = subjects[topic] if row in known else topics.keywords[row]
        record = Record(topics.keywords[row], signatures[row], [], "new", subject)
        if row in known and records[topic].is_live and records[topic].history[-1]["date"] == date:
            records[topic] = replace(
                record, history=records[topic].history, state=records[topic].state
            )
        elif row in known:
            state = "continued" if records[topic].is_live else "returned"
            records[topic] = moved(replace(record, history=records[topic].history), date, state)
        else:
            parent = _majority(shared[:, row] / new_sizes[row], ids)
            records[topic] = moved(record, date, "new" if parent is None else "split", parent)
    for topic in set(ledger.rows) - set(rows):
        heir = _majority(shared[topic] / old_sizes[topic], rows)
        records[topic] = moved(records[topic], date, "dormant" if heir is None else "merged", heir)
    return replace(ledger, records=records, rows=rows)


def id_retention(before: Sequence[Part], after: Sequence[Part]) -> float | None:
    """The share of the posts in both that have the same topic. None if they have none in common."""
    with database() as db:
        for name, parts in (("earlier", before), ("later", after)):
            posts = (part.read(["id", "text", "topic"]) for part in parts)
            load(db, name, "SELECT hash(id, text) AS post, topic FROM part", posts)
        query = "SELECT avg((a.topic = b.topic)::INT) FROM earlier a JOIN later b USING (post)"
        ((share,),) = db.sql(query).fetchall()
    return share


def _turned(faithful: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Ids x rows: the pairs that are about different subjects.

    If many topics drift over the line at once, the plainest cases go first and the others wait.
    """
    has_turned = faithful < SAME_SUBJECT
    is_heir = shares > MAJORITY * shares.sum(axis=1, keepdims=True)
    topics, rows = np.nonzero(has_turned & is_heir)
    order = np.argsort(faithful[topics, rows], kind="stable")
    waiting = order[1:][np.cumsum(shares[topics, rows][order])[1:] > MAX_RETIRED]
    has_turned[topics[waiting], rows[waiting]] = False
    return np.asarray(has_turned)


def _majority(shares: np.ndarray, ids: list[TopicId]) -> TopicId | None:
    return ids[shares.argmax()] if shares.max(initial=0) > MAJORITY else None


def _signatures(topics: Topics, vocabulary: Vocabulary) -> list[dict[str, float]]:
    """Weighted by rank, which means the same in every kind of model."""
    return [
        {
            vocabulary.lemmas[word]: round(1 / math.sqrt(rank), 3)
            for rank, word in enumerate(top, 1)
            if weights[word]
        }
        for weights, top in zip(
            topics.word_weights, top_word_ids(topics.word_weights, SIGNATURE_WORDS), strict=True
        )
    ]


def _as_read(keywords: list[str]) -> dict[str, float]:
    """A hashtag stays whole: a game's everyday words must not keep its id alive."""
    ranked = reversed(list(enumerate(keywords, 1)))
    return {
        word.casefold().lstrip("#"): 1 / math.sqrt(rank)
        for rank, keyword in ranked
        for word in keyword.split()
    }


def _cosines(some: list[dict[str, float]], others: list[dict[str, float]]) -> np.ndarray:
    rows = normalize(DictVectorizer().fit_transform([*some, *others]))
    return np.asarray((rows[: len(some)] @ rows[len(some) :].T).toarray())
