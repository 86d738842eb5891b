"""The challenge's ranking, and how sure it is."""

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000
_TAILS = (2.5, 97.5)


def mean_ranks(scores: NDArray) -> NDArray[np.float64]:
    """`scores` is (methods, metrics), and higher is better. Equal scores share the mean of their ranks."""
    others, own = scores[None], scores[:, None]
    ranks = (others > own).sum(axis=1) + ((others == own).sum(axis=1) + 1) / 2
    return ranks.mean(axis=1)


def places(scores: NDArray) -> NDArray[np.int64]:
    """From 1, by mean rank. A tie goes to the first metric on which the methods differ."""
    keys = [(rank, *-row) for rank, row in zip(mean_ranks(scores), scores, strict=True)]
    ordered = sorted(keys)
    return np.array([ordered.index(key) + 1 for key in keys])


def bootstrap(scores: NDArray, seed: int = 0) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """95% intervals from (methods, videos, metrics): (methods, metrics, 2) of means, (methods, 2) of places.

    Each resample draws the same videos for every method, since a hard video is hard for all.
    """
    videos = scores.shape[1]
    draws = np.random.default_rng(seed).integers(videos, size=(RESAMPLES, videos))
    means = np.array([scores[:, drawn].mean(axis=1) for drawn in draws])
    placed = np.array([places(sample) for sample in means])
    mean_bounds = np.percentile(means, _TAILS, axis=0)
    return np.moveaxis(mean_bounds, 0, -1), np.percentile(placed, _TAILS, axis=0, method="nearest").T
