"""The centre prior: a Gaussian at the frame's centre, fitted to the mean of the training maps.

Sigmas are shares of the width and of the height, so that clips of differing sizes can be pooled.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

CELLS = 63  # odd, so that one cell lies on the centre
ORIENTATIONS = ("horizontal", "vertical")
_UNFITTED = 0.2
_SIGMAS = (0.005, 1.0)


@dataclass(frozen=True)
class Prior:
    sigma_x: float
    sigma_y: float
    fitted_on: str | None  # the orientation whose training clips gave it

    def picture(self, width: int, height: int) -> NDArray[np.float64]:
        """(height, width), stretched to 0..1."""
        return _stretch(np.outer(_bells(height, self.sigma_y), _bells(width, self.sigma_x)))


def thumbnail(picture: NDArray) -> NDArray[np.float32]:
    """A map's means over CELLS x CELLS equal cells."""
    return _cell_weights(picture.shape[0]) @ picture @ _cell_weights(picture.shape[1]).T


def fit(mean: NDArray) -> tuple[float, float]:
    """Sigma x and y of the Gaussian of height 1 that is closest to the stretched map, by least squares.

    The mean of a few clips can be low at the centre. That Gaussian then shrinks to a dot, so in that
    case its height is free.
    """
    target = _stretch(mean)
    hollow = target[len(target) // 2, target.shape[1] // 2] < 0.5
    spans = [_SIGMAS, _SIGMAS]
    # The Gaussian is separable, so one product gives the errors of all pairs. Each round zooms in.
    for _ in range(4):
        ys, xs = (np.geomspace(*span, 100) for span in spans)
        down, across = _bells(target.shape[0], ys), _bells(target.shape[1], xs)
        energy, overlap = np.outer((down**2).sum(axis=1), (across**2).sum(axis=1)), down @ target @ across.T
        height = overlap / energy if hollow else 1
        error = height**2 * energy - 2 * height * overlap
        y, x = np.unravel_index(error.argmin(), error.shape)
        spans = [(tried[max(i - 3, 0)], tried[min(i + 3, 99)]) for tried, i in ((ys, y), (xs, x))]
    return round(float(xs[x]), 5), round(float(ys[y]), 5)


def fit_priors(training: Iterable[tuple[str, int, NDArray]]) -> dict[str, Prior]:
    """A prior for each orientation, from each training clip's orientation, frames and mean thumbnail.

    An orientation with no training clip borrows the other's. Test clips are never used.
    """
    sums: dict[str, NDArray] = {}
    for orientation, frames, mean in training:
        sums[orientation] = sums.get(orientation, 0) + frames * mean.astype(float)
    fitted = {orientation: Prior(*fit(total), orientation) for orientation, total in sums.items()}
    spare = next(iter(fitted.values()), Prior(_UNFITTED, _UNFITTED, None))
    return {orientation: fitted.get(orientation, spare) for orientation in ORIENTATIONS}


def _bells(length: int, sigmas: float | NDArray) -> NDArray[np.float64]:
    offsets = (np.arange(length) + 0.5) / length - 0.5
    return np.exp(-0.5 * (offsets / np.asarray(sigmas)[..., None]) ** 2)


def _stretch(values: NDArray) -> NDArray[np.float64]:
    return (values - values.min()) / (np.ptp(values) or 1)


def _cell_weights(length: int) -> NDArray[np.float32]:
    """(CELLS, length): the share of each cell that each pixel covers."""
    edges = np.arange(length + 1) * CELLS / length
    return np.diff(np.clip(edges - np.arange(CELLS)[:, None], 0, 1)).astype(np.float32)
