"""How many threads to compute on."""

from joblib import cpu_count
from threadpoolctl import threadpool_info


def thread_count() -> int:
    """As many as NumPy uses, which follows `OMP_NUM_THREADS` and the cores that we may run on."""
    return int(min([cpu_count(), *(pool["num_threads"] for pool in threadpool_info())]))
