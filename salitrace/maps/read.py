"""Saliency videos, frame by frame."""

from collections.abc import Generator

import av
import numpy as np
from av.video.reformatter import ColorRange

from salitrace.maps.levels import Map
from salitrace.support.video import check_frame, open_video
from salitrace.support.zips import File


def read_maps(file: File, threads: int = 1) -> Generator[Map, None, None]:
    """The brightness of every frame, in order."""
    with open_video(file) as container:
        stream = container.streams.video[0]
        stream.codec_context.thread_type, stream.codec_context.thread_count = "AUTO", threads
        for number, frame in enumerate(container.decode(stream)):
            check_frame(file, number, frame)
            yield luma(frame)


def luma(frame: av.VideoFrame) -> Map:
    """The frame's brightness, as a view of the decoder's own memory."""
    quarter_turns, layout = round(frame.rotation / 90), frame.format
    full = frame.color_range == ColorRange.JPEG
    if frame.color_range == ColorRange.UNSPECIFIED:
        full = layout.name.startswith(("yuvj", "gray"))
    if not _has_luma_plane(layout):
        frame, full = frame.reformat(format="gray16le"), True
    plane, bits = frame.planes[0], frame.format.components[0].bits
    rows = np.frombuffer(memoryview(plane), np.uint8 if bits == 8 else np.uint16).reshape(frame.height, -1)
    levels = np.rot90(rows[:, : frame.width], quarter_turns)
    return Map(levels, 0, 2**bits - 1) if full else Map(levels, 16 << bits - 8, 235 << bits - 8)


def _has_luma_plane(layout: av.VideoFormat) -> bool:
    planar = layout.name.startswith(("yuv", "gray"))
    return planar and not layout.is_big_endian and not layout.name.startswith("grayf")
