"""All five scores of a frame, in a few passes over its whole-number levels.

No metric changes when a map is multiplied by a constant, so stretching to 0..1 comes down to taking off
the minimum, and the maps stay 16-bit integers.
"""

from dataclasses import dataclass
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from processing.core import metrics

BLOCK_PIXELS = 1 << 16  # a block of both maps and of their difference fits in a core's own cache
LANES = 8
_LEVELS = 1 << 16


@dataclass(frozen=True)
class Map:
    levels: NDArray  # (height, width), uint8 or uint16
    black: int
    white: int


class FrameScorer:
    """Holds the buffers for frames of one size. Each thread needs its own."""

    def __init__(self, height: int, width: int) -> None:
        self._predicted, self._true, self._spare = (np.empty((height, width), np.uint16) for _ in range(3))
        rows = max(BLOCK_PIXELS // width, 1)
        self._blocks = [slice(top, top + rows) for top in range(0, height, rows)]
        self._difference = np.empty((rows, width), np.float32)
        self._lanes = (np.arange(width) % LANES).astype(np.uint16)

    def score(self, prediction: Map, truth: Map, fixations: NDArray) -> list[float]:
        """In the order of `metrics.KEYS`. Without `fixations`, (n, 2) of row and column, three are NaN."""
        histogram = self._histogram(self._load_prediction(prediction))
        mean, deviation = metrics.mean_and_deviation(histogram)
        both_vary = _lower(truth, self._true) > 0 and deviation > 0
        cc, sim = self._compare(mean, deviation) if both_vary else (0.0, 0.0)
        if not len(fixations):
            return [cc, sim, np.nan, np.nan, np.nan]
        pixels = np.ravel_multi_index(tuple(fixations.T), self._predicted.shape)
        fixated, fixated_pixels = self._predicted.take(pixels), self._predicted.take(np.unique(pixels))
        return [
            cc,
            sim,
            metrics.nss(mean, deviation, fixated),
            metrics.auc_judd(histogram, fixated, fixated_pixels),
            metrics.auc_judd_ntire(histogram, fixated),
        ]

    def _load_prediction(self, prediction: Map) -> int:
        """Returns its highest level."""
        if prediction.levels.shape == self._predicted.shape:
            return _lower(prediction, self._predicted)
        levels = np.empty(prediction.levels.shape, np.uint16)
        # The unused bits hold the fractions that resizing makes. Floats would turn plateaus into noise.
        levels <<= 16 - max(_lower(prediction, levels).bit_length(), 1)
        cv2.resize(levels, self._spare.shape[::-1], self._spare, interpolation=cv2.INTER_LINEAR)
        return _lower(Map(self._spare, 0, _LEVELS - 1), self._predicted)

    def _histogram(self, highest: int) -> NDArray[np.int64]:
        # Neighbours in a smooth map are equal, and each count would wait for the one before it.
        # So neighbours are counted in separate lanes of bins.
        size = (highest + 1) | 1  # odd, so that the lanes do not compete for one set of the cache
        if size * LANES > _LEVELS:
            size, lanes, levels = highest + 1, 1, self._predicted
        else:
            lanes, levels = LANES, np.add(self._predicted, self._lanes * size, out=self._spare)
        counts = cv2.calcHist([levels], [0], None, [size * lanes], [0, size * lanes])
        return counts.reshape(lanes, size).sum(axis=0, dtype=np.int64)

    def _compare(self, mean: float, deviation: float) -> tuple[float, float]:
        """CC and SIM, given the prediction's mean and deviation."""
        pixels = self._true.size
        true_mean = cv2.sumElems(self._true)[0] / pixels
        squares = squared_gaps = gaps = 0.0
        for block in self._blocks:
            predicted, true = self._predicted[block], self._true[block]
            squares += cv2.norm(true, cv2.NORM_L2SQR)
            squared_gaps += cv2.norm(predicted, true, cv2.NORM_L2SQR)
            out = self._difference[: len(true)]
            cv2.addWeighted(predicted, 1 / mean, true, -1 / true_mean, 0, out, cv2.CV_32F)
            gaps += cv2.norm(out, cv2.NORM_L1)
        true_variance = squares / pixels - true_mean**2
        gap_variance = squared_gaps / pixels - (mean - true_mean) ** 2
        # var(a - b) = var(a) + var(b) - 2 cov(a, b), and min(a, b) = (a + b - |a - b|) / 2.
        covariance = (deviation**2 + true_variance - gap_variance) / 2
        return covariance / (deviation * true_variance**0.5), 1 - gaps / pixels / 2


def _lower(source: Map, out: NDArray) -> int:
    """Write the map, clipped to its nominal range and less its minimum. Returns its highest level."""
    levels, peak = source.levels, int(source.levels.max())
    low, high = (min(max(level, source.black), source.white) for level in (int(levels.min()), peak))
    if levels.dtype != out.dtype:
        np.copyto(out, levels)
        levels = out
    cv2.subtract(levels, cast(Any, low), out)  # it stops at 0
    if peak > high:
        cv2.min(out, cast(Any, high - low), out)  # a tuple, as the stubs want, is ten times the work
    return high - low
