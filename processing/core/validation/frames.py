"""CC, SIM, NSS and AUC-Judd of one frame, as `salitrace.metrics` defines them, without the full map.

Values at fixations are exact, and sums over the picture are taken over `Cells`.
"""

from collections.abc import Callable
from functools import partial

# Not on first use: importing it changes sys.path for a moment, and a process that is started then dies.
import cv2
import numpy as np
from numpy.typing import NDArray

from processing.core.validation.cells import Cells

METRICS = ("cc", "sim", "nss", "auc_judd")


class Map:
    """`values` are those of the cells, and `at` gives the values at (m, 2) pixels."""

    def __init__(self, cells: Cells, values: NDArray, at: Callable[[NDArray], NDArray]) -> None:
        self.cells, self.values, self.at = cells, values.ravel(), at
        self.mean = float(self.values @ cells.shares)
        self.centred = self.values - self.mean
        self.deviation = float(np.sqrt(self.centred**2 @ cells.shares))
        least = self.values.min()
        if least > 1e-5 * self.mean:  # a map this wide is lowest in a corner, beyond the last cell's centre
            bottom, right = cells.height - 1, cells.width - 1
            least = min(least, at(np.array([[0, 0], [0, right], [bottom, 0], [bottom, right]])).min())
        self.density = (self.values - least) / (self.mean - least)

    @classmethod
    def of_fixations(cls, cells: Cells, fixations: NDArray) -> "Map":
        return cls(cells, cells.map(fixations), partial(cells.at, fixations=fixations.astype(np.intp)))

    @classmethod
    def of_picture(cls, cells: Cells, picture: NDArray) -> "Map":
        values = cv2.resize(picture, (cells.columns.count, cells.rows.count), interpolation=cv2.INTER_LINEAR)
        return cls(cells, values, lambda pixels: picture[pixels[:, 0], pixels[:, 1]])


class Truth:
    """A frame's true fixations, and their map."""

    def __init__(self, cells: Cells, fixations: NDArray) -> None:
        self.map = Map.of_fixations(cells, fixations)
        indexes, repeats = np.unique(fixations[:, 0] * cells.width + fixations[:, 1], return_counts=True)
        self.pixels = np.column_stack(np.divmod(indexes, cells.width)).astype(np.intp)
        self.shares = repeats / len(fixations)  # of the fixations, on each of those pixels


def score(prediction: Map, truth: Truth) -> tuple[float, float, float, float]:
    """In the order of METRICS."""
    shares, fixated = prediction.cells.shares, prediction.at(truth.pixels)
    cc = (prediction.centred * truth.map.centred) @ shares / (prediction.deviation * truth.map.deviation)
    sim = np.minimum(prediction.density, truth.map.density) @ shares
    nss = (fixated @ truth.shares - prediction.mean) / prediction.deviation
    return cc, sim, nss, _auc_judd(prediction, fixated, truth.shares)


def _auc_judd(prediction: Map, fixated: NDArray, shares: NDArray) -> float:
    order = np.argsort(fixated)
    thresholds = fixated[order]
    # For each threshold: how many fixated pixels lie below it, and what share of the picture does.
    fixated_below = thresholds.searchsorted(thresholds)
    picture_below = np.sort(prediction.values).searchsorted(thresholds) / prediction.values.size
    pixels = prediction.cells.width * prediction.cells.height
    # The curve, from (1, 1) down to (0, 0).
    hits, false_alarms = np.ones(len(order) + 2), np.ones(len(order) + 2)
    hits[1:-1] = shares[order[::-1]].cumsum()[::-1][fixated_below]
    false_alarms[1:-1] -= (picture_below * pixels - fixated_below) / max(pixels - len(order), 1)
    hits[-1] = false_alarms[-1] = 0
    return float((false_alarms[:-1] - false_alarms[1:]) @ (hits[:-1] + hits[1:]) / 2)
