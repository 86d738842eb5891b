"""The saliency metrics.

Those that use fixations need no more of a prediction than its `histogram`, the number of pixels at each
whole level, and `fixated`, its level at each fixation, repeats included.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

LABELS = {"cc": "CC", "sim": "SIM", "nss": "NSS", "auc_judd": "AUC-Judd", "auc_judd_ntire": "AUC-NTIRE"}
KEYS = tuple(LABELS)


@dataclass
class Map:
    levels: NDArray  # (height, width), uint8 or uint16
    black: int
    white: int

    def __post_init__(self) -> None:
        self.levels = np.ascontiguousarray(self.levels)


def cc(a: NDArray, b: NDArray) -> float:
    """Pearson correlation of two maps of one shape. 0 if either is constant."""
    if a.min() == a.max() or b.min() == b.max():
        return 0.0
    a, b = (m.ravel() - m.mean(dtype=np.float64) for m in (a, b))
    return float(a @ b / np.sqrt((a @ a) * (b @ b)))


def mean_and_deviation(histogram: NDArray) -> tuple[float, float]:
    levels = np.flatnonzero(histogram)
    counts = histogram[levels]
    mean = levels @ counts / counts.sum()
    return float(mean), float(np.sqrt((levels - mean) ** 2 @ counts / counts.sum()))


def nss(mean: float, deviation: float, fixated: NDArray) -> float:
    """Mean of the standardised prediction at the fixations."""
    return float((fixated.mean() - mean) / deviation) if deviation else 0.0


def auc_judd(histogram: NDArray, fixated: NDArray, fixated_pixels: NDArray) -> float:
    """One threshold per distinct fixated level. `fixated_pixels` is `fixated` with each pixel once."""
    thresholds, counts = np.unique(fixated, return_counts=True)
    taken = len(fixated_pixels) - np.searchsorted(np.sort(fixated_pixels), thresholds)
    unfixated = max(histogram.sum() - len(fixated_pixels), 1)
    false_alarms = (_at_or_above(histogram)[thresholds] - taken) / unfixated
    return _area(false_alarms[::-1], np.cumsum(counts[::-1]) / len(fixated))


def auc_judd_ntire(histogram: NDArray, fixated: NDArray) -> float:
    """The challenge's own: one point per fixation, so ties are mishandled as in its published figures."""
    k = np.arange(1, len(fixated) + 1)
    false_alarms = (_at_or_above(histogram)[np.sort(fixated)[::-1]] - k) / (histogram.sum() - 2)
    return _area(false_alarms, k / len(fixated))


def _at_or_above(histogram: NDArray) -> NDArray:
    return np.cumsum(histogram[::-1])[::-1]


def _area(false_alarms: NDArray, hits: NDArray) -> float:
    return float(np.trapezoid(np.concatenate([[0], hits, [1]]), np.concatenate([[0], false_alarms, [1]])))
