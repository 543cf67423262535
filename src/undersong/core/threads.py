"""Use every core for jobs that spend their time outside Python."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Output = TypeVar("Output")


def side_by_side(job: Callable[[Item], Output], items: Iterable[Item]) -> Iterator[Output]:
    """Like `map`, on as many threads as NumPy would use, so `OMP_NUM_THREADS` holds here too."""
    libraries = ThreadpoolController()
    threads = min([cpu_count(), *(library["num_threads"] for library in libraries.info())])

    def alone() -> None:  # OpenMP's limit is each thread's own
        libraries.limit(limits=1, user_api="openmp")

    with libraries.limit(limits=1), ThreadPoolExecutor(threads, initializer=alone) as pool:
        yield from pool.map(job, items)
