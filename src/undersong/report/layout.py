"""Place things on a plane so that the alike ones are neighbours."""

import numpy as np

RATES = np.linspace(0.7, 0.01, 200, dtype=np.float32)
"""The longest move of each step."""
STRANGERS = 20
"""How many random points push each point away in a step."""
GRAVITY = 0.006
"""Keeps islands together. It is three times this from above and below, since screens are wide."""


def lay_out(likeness: np.ndarray, start: np.ndarray, neighbours: int) -> np.ndarray:
    """Positions as complex numbers, moved from `start`; the same for the same input.

    Each point is pulled by its nearest neighbours and pushed by strangers, with UMAP's forces for
    the kernel 1 / (1 + d²). All points move at once, so no compiled loop is needed.
    """
    count, chance = len(likeness), np.random.default_rng(0)
    neighbours = min(neighbours, count - 1)
    # Points that start on one spot would never part.
    places = (start + 0.3 * chance.standard_normal(2 * count).view(complex)).astype(np.complex64)
    if neighbours < 1:
        return places
    apart = -likeness
    np.fill_diagonal(apart, np.inf)
    nearest = np.argpartition(apart, neighbours - 1, axis=1)[:, :neighbours].copy()
    for rate in RATES:
        gaps = places[nearest] - places[:, None]
        pulls = gaps * (1 / (1 + _squared(gaps)))
        pulled = pulls.sum(axis=1)
        np.subtract.at(pulled, nearest.ravel(), pulls.ravel())
        gaps = places - places[chance.integers(count, size=(STRANGERS, count))]
        squared = _squared(gaps)
        pushed = (gaps * (1 / ((0.05 + squared) * (1 + squared)))).sum(axis=0)
        force = pulled / neighbours + pushed - GRAVITY * (places + 2j * places.imag)
        places += rate * force / np.maximum(np.abs(force), 1)
    return places


def on_grid(places: np.ndarray) -> dict[str, list[int]]:
    """`x` and `y` as whole numbers up to 1,000, which are short in a page."""
    places = places * 1000 / np.abs(places).max(initial=1)
    return {"x": places.real.astype(int).tolist(), "y": places.imag.astype(int).tolist()}


def _squared(gaps: np.ndarray) -> np.ndarray:
    return gaps.real**2 + gaps.imag**2
