"""Make functions into Prefect flows and tasks. A stage is skipped if its result exists."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from prefect import Flow, Task, flow
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, State

from undersong.core.progress import log
from undersong.store.stages import Notes, Stage, reuse_or_build
from undersong.store.workspace import Workspace

Inputs = ParamSpec("Inputs")
Output = TypeVar("Output")


def plain_task(function: Callable[Inputs, Output]) -> Task[Inputs, Output]:
    """Prefect's cache hashes a path and not its file, and it stores results as pickles."""
    return Task(function, cache_policy=NO_CACHE, persist_result=False)


def plain_flow(name: str) -> Callable[[Callable[Inputs, Output]], Flow[Inputs, Output]]:
    """Prefect stores a failure even so. As JSON that is its message; a pickle would hold more."""
    return flow(name=name, persist_result=False, result_serializer="json")


def stage(
    build: Callable[Concatenate[Path, Inputs], Notes],
) -> Callable[Concatenate[Workspace, Inputs], Stage]:
    """`build(out, *inputs)` fills a folder; the task is called as `task(workspace, *inputs)`.

    The inputs name the folder: a `Path` by its content, a `Stage` by its own inputs, settings by
    their values.
    """
    name = build.__name__

    def run(workspace: Workspace, *inputs: Any) -> Any:
        def announce_and_build(out: Path) -> Notes:
            log.info("%s ...", name)
            return build(out, *inputs)  # type: ignore[call-arg]

        result = reuse_or_build(workspace.stages, name, inputs, announce_and_build)
        log.info("%s: %s", name, "reused" if result.reused else f"done in {result.seconds:.1f} s")
        return Completed(name="Cached", data=result) if result.reused else result

    run.__name__, run.__qualname__, run.__doc__ = name, name, build.__doc__
    task = plain_task(run)

    def call(workspace: Workspace, /, *inputs: Inputs.args, **_: Inputs.kwargs) -> Stage:
        outcome = task(workspace, *inputs)
        return cast(Stage, outcome.result() if isinstance(outcome, State) else outcome)

    return call
