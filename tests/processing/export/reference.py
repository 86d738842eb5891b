"""Slow, obvious versions to test against."""

import av
import numpy as np


def exact_map(points, width, height, sigma):
    rows, columns = np.ogrid[:height, :width]
    total = sum(
        np.exp(-((rows - row) ** 2 + (columns - column) ** 2) / (2 * sigma**2)) for row, column in points
    )
    return (total - total.min()) / (np.ptp(total) or 1)


def decoded_maps(path):
    """(frames, height, width), with limited range as 0..1."""
    with av.open(path) as container:
        planes = [frame.planes[0] for frame in container.decode(video=0)]
    luma = [np.frombuffer(plane, np.uint16).reshape(plane.height, -1)[:, : plane.width] for plane in planes]
    return (np.array(luma, float) - 64) / 876
