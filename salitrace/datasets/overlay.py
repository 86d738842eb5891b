"""A clip under its heat map, as a video or as stills."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from os import PathLike
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace
from numpy.typing import NDArray

from salitrace.constants import FPS
from salitrace.datasets.clip import Clip
from salitrace.datasets.video import Video
from salitrace.errors import InputError
from salitrace.evaluation.prediction import FrameFolder, check_frame_count, read_picture
from salitrace.maps.read import luma
from salitrace.maps.resize import Size, unit_map
from salitrace.support.files import drafting
from salitrace.support.video import open_video

Picture = NDArray[np.uint8]  # (height, width, 3) of RGB

COLOURS = {"turbo": cv2.COLORMAP_TURBO, "inferno": cv2.COLORMAP_INFERNO, "jet": cv2.COLORMAP_JET}
_FADE = 0.3  # below this value a map fades out, so that the picture shows where nobody looked
_DOT = 1 / 400  # a fixation's radius, as a share of the longer side
_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)
_X264 = {"preset": "veryfast", "crf": "18", "x264-params": "colorprim=bt709:transfer=bt709:colormatrix=bt709"}


@dataclass(frozen=True)
class Look:
    """How an overlay is drawn."""

    colours: str = "turbo"  # one of COLOURS
    opacity: float = 0.6  # from 0 to 1
    fixations: bool = False  # whether they are drawn, as dots
    long_side: int | None = None  # by default the clip's own

    def __post_init__(self) -> None:
        if self.colours not in COLOURS:
            raise InputError(f"The colours must be one of: {', '.join(COLOURS)}.")
        if not 0 <= self.opacity <= 1:
            raise InputError(f"The opacity must be from 0 to 1, not {self.opacity:g}.")


_USUAL = Look()


def overlay_video(
    clip: Clip,
    out: str | PathLike[str],
    look: Look = _USUAL,
    prediction: str | PathLike[str] | None = None,
    method: str = "",
) -> Path:
    """Write `out/<name>_overlay.mp4`, with the clip's sound, and return its path.

    It shows the truth, or else `prediction`, which is a video of maps or a folder of numbered ones. The
    file's name then has `method` in place of `overlay`, so that several methods can share `out`. By default
    that is the name of the folder that holds `prediction`.
    """
    clip.require_video()
    path = _path(clip, out, method or _method(prediction), ".mp4")
    width, height = (side + side % 2 for side in _size(clip, look))  # H.264 needs even sides
    pictures = _pictures(clip, range(clip.frame_count), (width, height), look, prediction)
    with drafting(path) as draft, av.open(str(draft), "w", "mp4", options={"movflags": "+faststart"}) as mp4:
        with open_video(clip.files.video) as source:
            rate = source.streams.video[0].average_rate or Fraction(FPS)
            stream = mp4.add_stream("libx264", rate, _X264)
            codec = stream.codec_context
            codec.width, codec.height, codec.pix_fmt = width, height, "yuv420p"
            _copy_sound(source, mp4)
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24").reformat(
                format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
            )
            frame.pts = number
            mp4.mux(stream.encode(frame))
        mp4.mux(stream.encode())
    return path


def overlay_stills(
    clip: Clip,
    out: str | PathLike[str],
    frames: Iterable[int],
    look: Look = _USUAL,
    prediction: str | PathLike[str] | None = None,
    method: str = "",
) -> list[Path]:
    """Like `overlay_video`, as `out/<name>_overlay_<frame>.png` for each of these frames, counted from 0."""
    frames, paths = list(frames), []
    check_frames(clip, frames)
    for number in frames:
        [picture] = _pictures(clip, range(number, number + 1), _size(clip, look), look, prediction)
        paths.append(_path(clip, out, method or _method(prediction), f"_{number:05d}.png"))
        with drafting(paths[-1]) as draft:
            draft.write_bytes(cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].data)
    return paths


def check_frames(clip: Clip, frames: Iterable[int]) -> None:
    for number in frames:
        if not 0 <= number < clip.frame_count:
            raise InputError(
                f"Clip {clip.name} has frames 0 to {clip.frame_count - 1}, and no frame {number}."
            )


def _method(prediction: str | PathLike[str] | None) -> str:
    return Path(prediction).absolute().parent.resolve().name if prediction else "overlay"


def _path(clip: Clip, out: str | PathLike[str], method: str, ending: str) -> Path:
    return Path(out).expanduser() / f"{clip.name}_{method}{ending}"


def _size(clip: Clip, look: Look) -> Size:
    return clip.fitted(look.long_side) if look.long_side else clip.size


def _copy_sound(source: av.container.InputContainer, mp4: av.container.OutputContainer) -> None:
    if not source.streams.audio:
        return
    sound = source.streams.audio[0]
    copy = mp4.add_stream_from_template(sound)
    for packet in source.demux(sound):
        if packet.size:
            packet.stream = copy
            mp4.mux(packet)


def _pictures(
    clip: Clip, window: range, size: Size, look: Look, prediction: str | PathLike[str] | None
) -> Iterator[Picture]:
    span = window.start, window.stop
    maps = (
        _predicted(clip, Path(prediction), window, size) if prediction else clip.iter_maps(*span, size=size)
    )
    fixations = clip.fixations(*span, size=size) if look.fixations else [np.empty((0, 2), int)] * len(window)
    for frame, values, points in zip(clip.iter_frames(*span, size=size), maps, fixations, strict=True):
        picture = _blended(frame, values, look)
        _draw_dots(picture, points)
        if clip.info.get("simulated") and (look.fixations or not prediction):
            _draw_label(picture, "Simulated viewers")
        yield picture


def _predicted(clip: Clip, path: Path, window: range, size: Size) -> Iterator[NDArray[np.float32]]:
    if path.is_dir():
        folder = FrameFolder(path)
        check_frame_count(folder, clip.frame_count)
        files = folder.files
        return (unit_map(read_picture(files[number]), size) for number in window)
    video = Video(path)
    if video.extent.frames != clip.frame_count:
        raise InputError(f"{path} has {video.extent.frames} frames, and its clip has {clip.frame_count}.")
    return (unit_map(luma(frame), size) for frame in video.decode(window))


def _blended(frame: Picture, values: NDArray[np.float32], look: Look) -> Picture:
    heat = cv2.applyColorMap(cv2.convertScaleAbs(values, alpha=255), COLOURS[look.colours])
    share = np.minimum(values / _FADE, 1) * np.float32(look.opacity)
    return np.asarray(
        cv2.blendLinear(cv2.cvtColor(heat, cv2.COLOR_BGR2RGB), frame, share, 1 - share), np.uint8
    )


def _draw_dots(picture: Picture, points: NDArray) -> None:
    """White with a dark rim, which shows on any colour."""
    radius = max(round(max(picture.shape) * _DOT), 1)
    for colour, rim in ((_BLACK, 1), (_WHITE, 0)):
        for row, column in points.tolist():
            cv2.circle(picture, (column, row), radius + rim, colour, cv2.FILLED, cv2.LINE_AA)


def _draw_label(picture: Picture, text: str) -> None:
    """On a dark strip in the top left corner."""
    font, scale = cv2.FONT_HERSHEY_SIMPLEX, max(max(picture.shape) / 1600, 0.35)
    (width, height), _ = cv2.getTextSize(text, font, scale, 1)
    margin = height // 2
    picture[: height + 2 * margin, : width + 2 * margin] //= 3
    cv2.putText(picture, text, (margin, margin + height), font, scale, _WHITE, 1, cv2.LINE_AA)
