"""Whether damage would show in a cut. ffmpeg decodes more than the cut, and does not say where it met any."""

from collections.abc import Iterator

import av
from av.video.frame import PictureType

from processing.video.packets import decode, demux, times_of
from processing.video.probe import Source, open_source
from salitrace.constants import FPS

_ROUNDING = 0.002  # seconds: some containers keep times in milliseconds


def first_damage(source: Source, start: float, end: float) -> float | None:
    """When the first damaged frame from `start` to `end` is shown, on the source's clock.

    A frame is predicted from others, so damage lasts until the next keyframe. That of a B-frame lasts only
    until the next frame of another kind.
    """
    timeline = source.timeline
    index = timeline.keyframe_before(start + _ROUNDING)
    key_shown, key_decoded = timeline.keyframes[index] if index >= 0 else (float("-inf"), float("-inf"))
    damaged_b = False
    # A frame that starts in the second half of the clip's last frame is not shown.
    for frame in _frames(source, key_decoded, end - timeline.lag - 0.5 / FPS - _ROUNDING):
        time = float((frame.best_effort_timestamp or 0) * frame.time_base) if frame.time_base else start
        if time < key_shown:
            continue  # it is predicted from before the keyframe, and nothing from it
        is_b = frame.pict_type == PictureType.B
        damaged_b = is_b and (damaged_b or frame.is_corrupt)
        if (frame.is_corrupt and not is_b) or (damaged_b and time > start - 1 / FPS + _ROUNDING):
            return min(max(time, start), end)
    return None


def _frames(source: Source, first_decoded: float, end: float) -> Iterator[av.VideoFrame]:
    """Those shown before `end`, and the later ones that they are predicted from."""
    with open_source(source.path) as container:
        later: list[av.Packet] = []
        for packet in demux(container):
            times = times_of(packet)
            if packet.stream_index != source.video or not times or times.decoded < first_decoded:
                continue
            if times.decoded >= end:
                break
            later.append(packet)
            if times.shown < end:
                yield from (frame for needed in later for frame in decode(needed))
                later.clear()
        video = container.streams[source.video]
        assert isinstance(video, av.VideoStream)
        yield from video.decode(None)
