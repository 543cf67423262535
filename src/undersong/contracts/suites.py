"""Find the suite for each contract: the user's if there is one, else the built-in one."""

import json
from pathlib import Path

from undersong import data_contracts
from undersong.core.errors import InputError, require_choice

BUILT_IN = Path(data_contracts.__file__).parent


def find_suites(overrides: Path | None) -> dict[str, Path]:
    suites = {path.stem: path for path in sorted(BUILT_IN.glob("*.json"))}
    if overrides is None:
        return suites
    if not overrides.is_dir():
        raise InputError(f"There is no folder of contracts at {overrides}.")
    for path in overrides.glob("[!.]*.json"):
        require_choice("contract", path.stem, suites)
        read_expectations(path)
        suites[path.stem] = path
    return suites


def read_expectations(path: Path) -> list[dict[str, object]]:
    try:
        return [dict(expectation) for expectation in json.loads(path.read_bytes())["expectations"]]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a Great Expectations suite ({error!r}).") from error
