"""Do one job on many items: in turn, or on the workers of the cluster that a flow has opened."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")
Spreader = Callable[[Callable[[Any], Any], Iterable[Any], bool], Iterator[Any]]

_spreader: ContextVar[Spreader | None] = ContextVar("spreader", default=None)


def spread(
    job: Callable[[Item], Output], items: Iterable[Item], training: bool = False
) -> Iterator[Output]:
    """Like `map`. A job may run on another machine, and twice if its worker dies."""
    spreader = _spreader.get()
    return spreader(job, items, training) if spreader else map(job, items)


@contextmanager
def spreading_with(spreader: Spreader) -> Iterator[None]:
    token = _spreader.set(spreader)
    try:
        yield
    finally:
        _spreader.reset(token)
