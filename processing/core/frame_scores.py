"""All five scores of a frame, in three passes over its whole-number levels.

No metric changes when a map is multiplied by a constant, so stretching to 0..1 comes down to taking off
the minimum.
"""

import numpy as np
from numpy.typing import NDArray

from processing.core import metrics, pixel_loops
from processing.core.metrics import Map

_TOP = 2**16 - 1


def score_frame(prediction: Map, truth: Map, fixations: NDArray) -> list[float]:
    """In the order of `metrics.KEYS`. Without `fixations`, (n, 2) of row and column, three are NaN."""
    if prediction.levels.shape != truth.levels.shape:
        prediction = _resized(prediction, truth.levels.shape)
    histogram = _clipped_histogram(prediction)
    mean, deviation = metrics.mean_and_deviation(histogram)
    cc, sim = _compare(prediction, int(histogram.nonzero()[0][0]), mean, deviation, truth)
    if not len(fixations):
        return [cc, sim, np.nan, np.nan, np.nan]
    pixels = np.ravel_multi_index(tuple(fixations.T), truth.levels.shape)
    fixated = prediction.levels.take(pixels).clip(prediction.black, prediction.white)
    return [
        cc,
        sim,
        metrics.nss(mean, deviation, fixated),
        metrics.auc_judd(histogram, fixated, fixated[np.unique(pixels, return_index=True)[1]]),
        metrics.auc_judd_ntire(histogram, fixated),
    ]


def _resized(prediction: Map, shape: tuple[int, ...]) -> Map:
    import cv2

    cv2.setNumThreads(0)  # frames are shared among the cores, which beats splitting each small step
    levels = prediction.levels.clip(prediction.black, prediction.white).astype(np.uint16)
    levels -= levels.min()
    # The unused bits hold the fractions that resizing makes. Floats would turn plateaus into noise.
    levels <<= 16 - max(int(levels.max()).bit_length(), 1)
    return Map(cv2.resize(levels, shape[::-1], interpolation=cv2.INTER_LINEAR), 0, _TOP)


def _clipped_histogram(source: Map) -> NDArray[np.int64]:
    counts = pixel_loops.histogram(source.levels, 1 << source.white.bit_length())
    counts[source.black] = counts[: source.black + 1].sum()
    counts[source.white] = counts[source.white :].sum()
    counts[: source.black] = 0
    return counts[: source.white + 1]


def _compare(prediction: Map, least: int, mean: float, deviation: float, truth: Map) -> tuple[float, float]:
    """CC and SIM, given the prediction's least level, mean and deviation."""
    pixels = truth.levels.size
    minima, totals = pixel_loops.clipped_columns(truth.levels, truth.black, truth.white)
    true_least, true_mean = int(minima.min()), int(totals.sum(dtype=np.int64)) / pixels
    if not deviation or true_mean == true_least:
        return 0.0, 0.0
    # Centred on whole levels, the sums lose nothing to cancellation.
    centre, true_centre = round(mean), round(true_mean)
    gain = (true_mean - true_least) / (mean - least)  # gives both maps one sum
    frames = (prediction.black, prediction.white, centre), (truth.black, truth.white, true_centre)
    lift = gain * (centre - least) - (true_centre - true_least)
    sums = pixel_loops.joint_sums(prediction.levels, truth.levels, *frames, gain, lift)
    products, squares, overlap = (total / pixels for total in sums)
    covariance = products - (mean - centre) * (true_mean - true_centre)
    true_deviation = (squares - (true_mean - true_centre) ** 2) ** 0.5
    shared = overlap + true_centre - true_least
    return covariance / (deviation * true_deviation), shared / (true_mean - true_least)
