"""The figure of the best and worst clips: the crowd's map and the truth's, over the frame."""

import av
import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from collector.models import Clip, Study
from processing.core.validation.steps import Still
from processing.quality.validation.result import Comparison, TruthKind
from processing.storage import local_file
from salitrace.constants import FPS
from salitrace.metrics import stretched

EACH = 3
_LONG_SIDE = 320
_LONGEST_NAME = 26


def shown(name: str) -> str:
    """A name that fits a panel, without the control characters that XML forbids."""
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 9]}…{name[-8:]}"


def best_and_worst(study: Study, main: Comparison, stills: dict[str, Still], width: float) -> Figure:
    best = main.clips[: min(EACH, (len(main.clips) + 1) // 2)]
    worst = main.clips[len(best) :][::-1][:EACH]
    sides = {"Best": best, "Worst": worst} if worst else {"Only clip": best}
    figure = Figure((width * len(sides) / 2, 0.35 + 1.17 * len(best)))
    widths = [1, 1, 0.08, 1, 1] if worst else [1, 1]  # the narrow column parts the best from the worst
    grid = figure.subplots(len(best), len(widths), width_ratios=widths, squeeze=False)
    for axes in grid.flat:
        axes.set_axis_off()
    truth = "Eye tracking" if main.truth == TruthKind.EYES else "Simulated gaze"
    for side, (title, clips) in enumerate(sides.items()):
        for row, scores in enumerate(clips):
            still, clip = stills[scores.name], study.clips.filter(name=scores.name).first()
            backdrop = _frame(clip, still.frame) if clip else None
            left, right = grid[row, 3 * side : 3 * side + 2]
            _heat(left, backdrop, still.crowd, "Crowd")
            _heat(right, backdrop, still.truth, truth)
            left.set_title(
                f"{title}\n" * (row == 0) + shown(scores.name), loc="left", fontweight="bold", fontsize=7.5
            )
            caption = f"CC {scores.steps['trimmed']['cc']:z.2f}, frame at {still.frame / FPS:.1f} s"
            right.set_title(caption, loc="right", fontsize=7.5)
    return figure


def _heat(axes: Axes, backdrop: NDArray | None, values: NDArray, label: str) -> None:
    import cv2

    if backdrop is None:
        scale = _LONG_SIDE / max(values.shape)
        backdrop = np.full((round(values.shape[0] * scale), round(values.shape[1] * scale)), 70)
    heat = stretched(cv2.resize(values, backdrop.shape[::-1], interpolation=cv2.INTER_CUBIC).clip(0))
    opacity = 0.85 * np.sqrt(heat)[..., None]
    grey = 0.75 * backdrop[..., None] / 255
    axes.imshow(_letterboxed(opacity * colormaps["inferno"](heat)[..., :3] + (1 - opacity) * grey))
    box = {"facecolor": "black", "alpha": 0.55, "linewidth": 0, "pad": 1.5}
    axes.annotate(label, (0, 0), (3, 4), "axes fraction", "offset points", color="white", size=6.5, bbox=box)


def _letterboxed(picture: NDArray) -> NDArray:
    """In a 16:9 box, as assessors saw it. Upright clips then line up with the others."""
    height, width, _ = picture.shape
    above, beside = max(width * 9 // 16 - height, 0) // 2, max(height * 16 // 9 - width, 0) // 2
    return np.pad(picture, [(above, above), (beside, beside), (0, 0)])


def _frame(clip: Clip, number: int) -> NDArray[np.uint8] | None:
    """In grey, so that the only colour is the map's. A lost or damaged file costs only this backdrop."""
    scale = _LONG_SIDE / max(clip.width, clip.height)
    try:
        with local_file(clip.file) as path, av.open(path) as container:
            container.seek(number * av.time_base // FPS)  # to the keyframe before it
            frame = next(one for one in container.decode(video=0) if round((one.time or 0) * FPS) >= number)
            size = round(clip.width * scale), round(clip.height * scale)
            return np.asarray(frame.reformat(*size, "gray", interpolation="AREA").to_ndarray(), np.uint8)
    except (OSError, av.FFmpegError, StopIteration):
        return None
