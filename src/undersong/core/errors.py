"""Failures that a user can act on. Messages never quote a post: Prefect stores them."""

from collections.abc import Collection
from difflib import get_close_matches


class InputError(ValueError):
    """The input or a setting is wrong, and nothing was changed."""

    sample = ""
    """Lines of the input that help to fix it. They are for the terminal, so not in the message."""


class ContractError(InputError):
    """The data breaks one of its contracts."""


class DamageError(InputError):
    """A model's or a result's files are cut off, altered or missing."""


class TrainingError(RuntimeError):
    """Training did not give a usable model."""


class ServiceError(RuntimeError):
    """Prefect or MLflow could not be reached. Running again may work."""


class TooFewPostsError(InputError):
    """There is too little to train on. A nightly job then keeps its model."""


def require_choice(meaning: str, value: object, choices: Collection[str]) -> None:
    if value not in list(choices):
        close = get_close_matches(str(value), choices, n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        known = f"Choose from: {', '.join(choices)}." if choices else "There are none."
        raise InputError(f"Unknown {meaning} {value!r}.{hint} {known}")
