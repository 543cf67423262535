"""Spread jobs as Prefect tasks over Dask workers: new ones on this machine, or a scheduler's."""

import logging
import os
import socket
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import dask
from distributed import Client, Future, KilledWorker, Nanny, Scheduler, Security, SpecCluster, wait
from distributed.comm import CommClosedError
from prefect.settings import get_current_settings
from prefect_dask.client import PrefectDaskClient
from threadpoolctl import threadpool_info, threadpool_limits

from undersong.core.errors import InputError, ServiceError
from undersong.core.spreading import spreading_with
from undersong.feeds.files.finding import WORKSPACE_MARKER
from undersong.settings.config import Config
from undersong.store.stages import code_digest
from undersong.tasks.stage import plain_task

SECONDS_TO_CONNECT = 15
SECONDS_WITHOUT_WORKERS = 120
JOBS_PER_THREAD = 2
RUN_AGAIN = "Run again: finished stages are kept."


@contextmanager
def on_dask(config: Config) -> Iterator[None]:
    with ExitStack() as stack:
        workers: Any = config.dask
        if isinstance(workers, int):
            workers = stack.enter_context(_local_workers(workers))
        try:
            client = PrefectDaskClient(workers, set_as_default=False, timeout=SECONDS_TO_CONNECT)
        except (OSError, ValueError) as error:
            raise ServiceError(f"The Dask scheduler {config.dask} does not answer.") from error
        stack.enter_context(client.as_current())
        stack.callback(client.close)
        _require_workers(client)
        _require_readiness(client, config.workspace)
        stack.enter_context(spreading_with(partial(_spread, client, config.model.device)))
        yield


@contextmanager
def _local_workers(count: int) -> Iterator[SpecCluster]:
    """On loopback and with keys of their own: whoever can reach a worker can run code on it."""
    shared = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tls"}
    security = Security.temporary()
    gpus, workers = _gpus(), {}
    for number in range(count):
        gpu = gpus[number % len(gpus)] if gpus else ""  # all may label on one; one may train on it
        options = shared | {
            "security": security,
            "nthreads": 1,
            "memory_limit": 0,
            "resources": {"GPU": 1} if number < len(gpus) else {},
            "env": {"CUDA_VISIBLE_DEVICES": gpu},
            "silence_logs": logging.CRITICAL,
        }
        workers[number] = {"cls": Nanny, "options": options}
    scheduler = {"cls": Scheduler, "options": shared | {"security": security, "dashboard": False}}
    quiet = {
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
        "distributed.worker.profile.enabled": False,
    }
    with (
        dask.config.set(quiet),
        SpecCluster(workers, scheduler, security=security, silence_logs=logging.CRITICAL) as local,
    ):
        yield local


def _gpus() -> list[str]:
    import torch

    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    count = torch.cuda.device_count()
    return visible.split(",")[:count] if visible else list(map(str, range(count)))


def _require_workers(client: Client) -> None:
    try:
        client.wait_for_workers(1, SECONDS_WITHOUT_WORKERS)
    except TimeoutError:
        raise ServiceError(
            f"The Dask scheduler has had no worker for {SECONDS_WITHOUT_WORKERS} s. {RUN_AGAIN}"
        ) from None


def _require_readiness(client: Client, workspace: Path) -> None:
    is_embedded = "//127.0.0.1" in (get_current_settings().api.url or "")
    expected = (workspace, code_digest(), socket.gethostname() if is_embedded else None)
    try:
        answers = client.run(_complaint, *expected)
    except ImportError as error:
        raise InputError(f"A Dask worker lacks Undersong or its extra ({error}).") from None
    for worker, complaint in answers.items():
        if complaint:
            raise InputError(f"The Dask worker {worker} {complaint}.")


def _complaint(workspace: Path, code: list[str], prefect_host: str | None) -> str | None:
    if not (workspace / WORKSPACE_MARKER).exists():
        return f"cannot see the workspace {workspace}. Mount it there under the same path"
    if code != code_digest():
        return "has another version of Undersong or of its libraries. Install the same, and restart"
    if prefect_host not in (None, socket.gethostname()):
        return "cannot reach this machine's Prefect server. Set PREFECT_API_URL to a shared one"
    return None


def _spread(
    client: Client, device: str, job: Callable[[Any], Any], items: Iterable[Any], training: bool
) -> Iterator[Any]:
    """Results in order. Few partitions are sent ahead, so their results cannot fill memory."""
    workers = client.scheduler_info(n_workers=-1)["workers"].values()
    ahead = JOBS_PER_THREAD * sum(worker["nthreads"] for worker in workers)
    has_gpus = any("GPU" in worker["resources"] for worker in workers)
    resources = {"GPU": 1} if training and has_gpus and device != "cpu" else None
    name = getattr(job, "func", job).__name__.strip("_")
    submit = partial(
        client.submit, plain_task(_perform).with_options(name=name), resources=resources
    )
    if training:
        job = partial(_with_threads, _threads(), job)
    waiting: deque[Future] = deque()
    for item in items:
        waiting.append(submit(key=f"{name}-{uuid4()}", parameters={"work": partial(job, item)}))
        if len(waiting) > ahead and not training:
            yield _result(client, waiting.popleft())
    while waiting:
        yield _result(client, waiting.popleft())


def _perform(work: Callable[[], Any]) -> Any:
    return work()


def _result(client: Client, future: Future) -> Any:
    """Dask runs a dead worker's job again, up to three times. A job's own error is final."""
    try:
        while not future.done():
            try:
                wait(future, timeout=5)
            except TimeoutError:
                _require_workers(client)
        return future.result()
    except KilledWorker:
        raise ServiceError(
            f"Dask workers keep dying on one job; they may lack memory. {RUN_AGAIN}"
        ) from None
    except (CancelledError, CommClosedError):
        raise ServiceError(f"The Dask scheduler has gone. {RUN_AGAIN}") from None


def _threads() -> dict[str, int]:
    import sklearn.cluster  # noqa: F401 - only a loaded library has a thread pool
    import torch

    pools = {pool["prefix"]: pool["num_threads"] for pool in threadpool_info()}
    return pools | {"torch": torch.get_num_threads()}


def _with_threads(threads: dict[str, int], job: Callable[[Any], Any], item: Any) -> Any:
    """Sums round differently on another number of threads, and training amplifies that."""
    import torch

    _threads()
    torch.set_num_threads(threads["torch"])
    with threadpool_limits(threads):
        return job(item)
