"""Provide the workers that the settings ask for. Dask is an extra, so it is imported only then."""

from contextlib import AbstractContextManager, nullcontext

from undersong.settings.config import Config


def workers(config: Config) -> AbstractContextManager[None]:
    if config.dask is None:
        return nullcontext()
    from undersong.tasks.dask_workers import on_dask

    return on_dask(config)
