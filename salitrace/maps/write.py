"""Maps as H.264 video: 10-bit grey, in limited range and tagged so."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache
from io import BytesIO
from itertools import cycle, islice
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from numpy.typing import NDArray

from salitrace.constants import FPS

BLACK, WHITE = 64, 940
Painter = Callable[[NDArray[np.uint16]], None]  # fills (height, width) with levels from BLACK to WHITE

_GREY = 512
_STILL_GROUP = 10
# CABAC halves the size of a mostly black frame.
_X264 = "cabac=1:sync-lookahead=0:colorprim=bt709:transfer=bt709:colormatrix=bt709"
# The first frame is coded finely, and the rest so coarsely that they change nothing.
_STILL = f"keyint={_STILL_GROUP}:qp=32:ipratio=10"
_LIMITED_RANGE = 1
# Fixed, because the bytes depend on it. Two let a last or only clip use the cores that others leave idle.
_THREADS = 2


def write_maps(path: Path, width: int, height: int, painters: Iterable[Painter], sigma: float) -> None:
    """One frame per painter, drawn straight into the encoder's input.

    Maps with a smaller `sigma`, in pixels, are sharper, and need a finer quantiser for the same error.
    """
    quantiser = min(7 + int(sigma / 11), 12)
    with path.open("wb") as file:
        _encode(file, width, height, painters, f"keyint={FPS}:qp={quantiser}:ipratio=1")


def write_still(path: Path, width: int, height: int, painter: Painter, frames: int) -> None:
    """One picture for `frames` frames. A few are encoded, once per size and painter, and then repeated."""
    group = BytesIO(_still_group(width, height, painter))
    with av.open(group, "r") as source, path.open("wb") as file, _mp4(file) as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        coded = [(bytes(packet), packet.is_keyframe) for packet in source.demux() if packet.size]
        for number, (content, is_keyframe) in enumerate(islice(cycle(coded), frames)):
            packet = av.Packet(content)
            packet.stream, packet.is_keyframe, packet.time_base = stream, is_keyframe, Fraction(1, FPS)
            packet.pts, packet.dts, packet.duration = number, number, 1
            target.mux(packet)


@lru_cache(maxsize=64)
def _still_group(width: int, height: int, painter: Painter) -> bytes:
    file = BytesIO()
    _encode(file, width, height, [painter] + [lambda luma: None] * (_STILL_GROUP - 1), _STILL)
    return file.getvalue()


@contextmanager
def _mp4(file: BinaryIO) -> Iterator[av.container.OutputContainer]:
    with av.open(file, "w", "mp4", container_options={"fflags": "+bitexact"}, buffer_size=1 << 18) as mp4:
        yield mp4


def _encode(file: BinaryIO, width: int, height: int, painters: Iterable[Painter], settings: str) -> None:
    with _mp4(file) as mp4:
        stream = mp4.add_stream("libx264", FPS, {"preset": "ultrafast", "x264-params": f"{_X264}:{settings}"})
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = width, height, "yuv420p10le"
        codec.color_range, codec.thread_type, codec.thread_count = _LIMITED_RANGE, "FRAME", _THREADS
        for frame in _frames(width, height, painters):
            mp4.mux(stream.encode(frame))


def _frames(width: int, height: int, painters: Iterable[Painter]) -> Iterator[av.VideoFrame | None]:
    """One frame over and over, since x264 copies its input. The last item flushes the encoder."""
    frame = av.VideoFrame(width, height, "yuv420p10le")
    luma, *chroma = (
        np.frombuffer(memoryview(plane), np.uint16).reshape(plane.height, -1) for plane in frame.planes
    )
    for plane in chroma:
        plane.fill(_GREY)
    for number, painter in enumerate(painters):
        painter(luma[:, :width])
        frame.pts = number
        yield frame
    yield None
