"""The variants that a comparison trains."""

from collections.abc import Sequence
from dataclasses import replace

from undersong.core.errors import InputError
from undersong.models import catalog
from undersong.settings.model import ModelSettings

NO_TABLE = "none"


def variants(
    base: ModelSettings, models: Sequence[str], embeddings: Sequence[str], seeds: Sequence[int]
) -> list[ModelSettings]:
    """A model with no word table is trained once per seed, whatever the modes."""
    grid = {}
    for model in catalog.CATALOG if list(models) == ["all"] else models:
        for mode in embeddings:
            for seed in seeds:
                variant = replace(base, model=model, embeddings=mode, seed=seed)
                if not catalog.entry(model).has_word_table:
                    variant = replace(variant, embeddings=ModelSettings.embeddings)
                grid[model, variant.embeddings, seed] = variant
    if not grid:
        raise InputError("A comparison needs at least one model, embedding mode and seed.")
    return list(grid.values())


def identity(variant: ModelSettings) -> dict[str, str | int]:
    mode = variant.embeddings if catalog.entry(variant.model).has_word_table else NO_TABLE
    return {"model": variant.model, "embeddings": mode, "seed": variant.seed}
