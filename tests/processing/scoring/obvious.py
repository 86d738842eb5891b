"""The metrics as they are defined, slowly, in float64."""

import numpy as np
from scipy.ndimage import map_coordinates


def resized(values, shape):
    centres = [(np.arange(new) + 0.5) * old / new - 0.5 for old, new in zip(values.shape, shape, strict=True)]
    return map_coordinates(values, np.meshgrid(*centres, indexing="ij"), order=1, mode="nearest").round(9)


def stretched(values):
    return (values - values.min()) / (np.ptp(values) or 1)


def auc_judd(predicted, points):
    fixated = predicted[tuple(points.T)]
    unfixated = np.ones(predicted.shape, bool)
    unfixated[tuple(points.T)] = False
    thresholds = sorted(set(fixated), reverse=True)
    hits = [(fixated >= t).mean() for t in thresholds]
    false_alarms = [(predicted[unfixated] >= t).mean() for t in thresholds]
    return np.trapezoid([0, *hits, 1], [0, *false_alarms, 1])


def auc_judd_ntire(predicted, points):
    values = list(enumerate(sorted(predicted[tuple(points.T)], reverse=True), 1))
    false_alarms = [((predicted >= value).sum() - k) / (predicted.size - 2) for k, value in values]
    return np.trapezoid([0, *(k / len(values) for k, _ in values), 1], [0, *false_alarms, 1])


def scores(prediction, truth, points):
    predicted, true = (m.levels.astype(float).clip(m.black, m.white) for m in (prediction, truth))
    predicted, true = stretched(resized(predicted, true.shape)), stretched(true)
    both = predicted.any() and true.any()
    return [
        np.corrcoef(predicted.ravel(), true.ravel())[0, 1] if both else 0,
        np.minimum(predicted / predicted.sum(), true / true.sum()).sum() if both else 0,
        ((predicted - predicted.mean()) / predicted.std())[tuple(points.T)].mean() if predicted.any() else 0,
        auc_judd(predicted, points),
        auc_judd_ntire(predicted, points),
    ]
