"""Check the options that a user gives a model."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from undersong.core.errors import InputError, require_choice
from undersong.settings.model import ModelSettings


@dataclass(frozen=True)
class Rules:
    """The values that options can take. A number that is not named here must be above zero."""

    choices: Mapping[str, Collection[str]] = field(default_factory=dict)
    shares: Collection[str] = ()
    may_be_zero: Collection[str] = ()
    limits: Mapping[str, int] = field(default_factory=dict)

    def override(self, base: Any, settings: ModelSettings, known: Collection[str]) -> Any:
        """The dataclass `base` with the user's options, which must be among `known`."""
        for name in settings.options:
            require_choice(f"option of {settings.model}", name, known)
        given = {  # a grid search may give NumPy scalars, which would not save as JSON
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in settings.options.items()
        }
        for name, value in given.items():
            if name in self.choices:
                require_choice(name, value, self.choices[name])
            elif need := self._unmet_need(name, value, type(getattr(type(base), name))):
                raise InputError(f"The option {name} must be {need}, not {value!r}.")
        return replace(base, **given)

    def _unmet_need(self, name: str, value: Any, kind: type) -> str | None:
        if kind is bool:
            return None if isinstance(value, bool) else "true or false"
        valid = type(value) in (int, kind) and math.isfinite(value)
        number = "a whole number" if kind is int else "a number"
        if valid and value > self.limits.get(name, math.inf):
            return f"at most {self.limits[name]}"
        if name in self.shares:
            return None if valid and 0 <= value < 1 else "at least 0 and below 1"
        if name in self.may_be_zero:
            return None if valid and value >= 0 else f"{number}, 0 or more"
        return None if valid and value > 0 else f"{number} above 0"
