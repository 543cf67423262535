"""Make a function into a Prefect task that is skipped when its result already exists."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, cast

from prefect import Task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed

from undersong.core.progress import log
from undersong.workspace.folder import Workspace
from undersong.workspace.stages import Notes, Stage, reuse_or_build

Inputs = ParamSpec("Inputs")


def stage(
    build: Callable[Concatenate[Any, Inputs], Notes],
) -> Task[Concatenate[Workspace, Inputs], Stage]:
    """`build(out, *inputs)` fills a folder; the task is called as `task(workspace, *inputs)`.

    The inputs name the folder: a `Path` by its content, a `Stage` by its own inputs, settings by
    their values. Prefect's cache policies would hash a path's name and miss changes to the file.
    """
    name = build.__name__

    def run(workspace: Workspace, *inputs: Any) -> Any:
        def announce_and_build(out: Any) -> Notes:
            log.info("%s ...", name)
            return cast(Callable[..., Notes], build)(out, *inputs)

        result = reuse_or_build(workspace.stages, name, inputs, announce_and_build)
        log.info("%s: %s", name, "reused" if result.reused else f"done in {result.seconds:.1f} s")
        return Completed(name="Cached", data=result) if result.reused else result

    run.__qualname__ = name
    task = Task(
        run, name=name, description=build.__doc__, cache_policy=NO_CACHE, persist_result=False
    )
    return cast(Task[Concatenate[Workspace, Inputs], Stage], task)
