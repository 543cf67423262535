"""Place things on a plane so that the alike ones are neighbours."""

import numpy as np

STEPS = 200
STRANGERS = 8
"""How many random points push each point away in a step."""
MAX_FORCE = 4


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
    for rate in np.linspace(1, 0.02, STEPS, dtype=np.float32):
        gaps = places[nearest] - places[:, None]
        pulls = gaps / (1 + _squared(gaps))
        pulled = pulls.sum(axis=1)
        np.subtract.at(pulled, nearest.ravel(), pulls.ravel())
        gaps = places[:, None] - places[chance.integers(count, size=(count, STRANGERS))]
        squared = _squared(gaps)
        pushed = (gaps / ((0.05 + squared) * (1 + squared))).sum(axis=1)
        force = pulled / neighbours + pushed
        places += rate * force / np.maximum(np.abs(force) / MAX_FORCE, 1)
    return places


def on_grid(places: np.ndarray) -> dict[str, list[int]]:
    """Whole-number `x` and `y` for a page, with the longest direction across it."""
    if len(places):
        places = places - places.mean()
        places = places * np.exp(-0.5j * np.angle((places**2).sum()))
        places = places * 1000 / max(np.abs(places).max(), 1e-9)
    return {"x": places.real.astype(int).tolist(), "y": places.imag.astype(int).tolist()}


def _squared(gaps: np.ndarray) -> np.ndarray:
    return gaps.real**2 + gaps.imag**2
