"""Failures that a user can act on. Messages never quote a post: Prefect stores them."""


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
