"""What simulated viewers look at: a clip's truth if it has any, or else what moves most."""

from pathlib import Path

import numpy as np

from collector import tracks
from collector.models import Clip
from processing.core.fixations import Track
from processing.storage import local_file
from salitrace.constants import FPS

_GRID = (48, 48)
_EVERY = 3  # frames


def knowledge(clip_id: int) -> tuple[list[Track], int]:
    clip = Clip.objects.get(pk=clip_id)
    truths = [tracks.decode(truth.track) for truth in clip.references.order_by("observer")]
    if truths := [truth for truth in truths if np.isfinite(truth[:, 1]).any()]:
        return truths, clip.answer or 0
    with local_file(clip.file) as path:
        return [strongest_motion(path)], clip.answer or 0


def strongest_motion(path: Path) -> Track:
    import av
    import cv2

    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        stream.codec_context.thread_type = "AUTO"
        stream.codec_context.options = {"skip_loop_filter": "all"}
        small = [
            frame.reformat(*_GRID, "gray", interpolation="AREA").to_ndarray().astype(np.float32)
            for index, frame in enumerate(container.decode(stream))
            if index % _EVERY == 0
        ]
    centre = np.outer(np.hanning(_GRID[1]), np.hanning(_GRID[0])) ** 0.5
    interest, points = centre * 1e-3, []
    for index, picture in enumerate(small):
        motion = cv2.GaussianBlur(np.abs(picture - small[max(index - 1, 0)]), (0, 0), 2)
        # The past lingers, as the eye does not hop at every flicker.
        interest = 0.8 * interest + motion * centre
        row, column = np.unravel_index(interest.argmax(), interest.shape)
        points.append([index * _EVERY * 1000 / FPS, (column + 0.5) / _GRID[0], (row + 0.5) / _GRID[1]])
    return np.array(points)
