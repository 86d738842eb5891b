"""Dropping the first frames of a clip, with its sound kept in step."""

import tempfile
from fractions import Fraction
from pathlib import Path

import av
import ffmpeg

from processing.video.ffmpeg import run, time_limit, url
from processing.video.format import MP4, SAMPLE_RATE, keyframe_options
from salitrace.constants import FPS

# An AAC frame decodes rightly only after the one before it. The MP4's edit list hides this lead-in.
_LEAD_IN = Fraction(2048, SAMPLE_RATE)
SECOND_GENERATION_CRF = 16


def trim(clip: Path, out: Path, first_frame: int) -> bool:
    """Write `clip` from `first_frame` on as an MP4. The same input gives the same bytes.

    The streams are copied when that frame is a keyframe, which it is unless `trim_ms` changed after import.
    Returns whether the picture had to be encoded again.
    """
    keyframes = _keyframes(clip)
    if not 0 <= first_frame < len(keyframes):
        raise ValueError(f"A clip of {len(keyframes)} frames has no frame {first_frame}.")
    if keyframes[first_frame]:
        _copy_from(clip, out, first_frame)
        return False
    with tempfile.TemporaryDirectory(prefix="salitrace-") as folder:
        rekeyed = Path(folder) / "clip.mp4"
        _add_keyframe(clip, rekeyed, first_frame, time_limit(len(keyframes) / FPS))
        _copy_from(rekeyed, out, first_frame)
    return True


def _keyframes(clip: Path) -> list[bool]:
    """For each frame in the order shown, whether it is a keyframe."""
    with av.open(url(clip)) as container:
        frames = [(packet.pts, packet.is_keyframe) for packet in container.demux(video=0) if packet.size]
    return [is_keyframe for _, is_keyframe in sorted(frames)]


def _add_keyframe(clip: Path, out: Path, frame: int, limit: float) -> None:
    # x264's result depends on its number of threads.
    picture = {"vcodec": "libx264", "preset": "veryfast", "crf": SECOND_GENERATION_CRF, "threads": 2}
    run(ffmpeg.input(url(clip)).output(url(out), acodec="copy", **picture, **keyframe_options(frame)), limit)


def _copy_from(clip: Path, out: Path, keyframe: int) -> None:
    start = Fraction(keyframe, FPS)
    with av.open(url(clip)) as source, av.open(url(out), "w", "mp4", options=MP4) as target:
        copies = {stream.index: target.add_stream_from_template(stream) for stream in source.streams}
        for packet in source.demux():
            if packet.pts is None or packet.dts is None:
                continue
            shift = round(start / packet.time_base)
            lead_in = _LEAD_IN / packet.time_base if isinstance(packet.stream, av.AudioStream) else 0
            if packet.pts > shift - lead_in or packet.pts == shift:
                packet.pts -= shift
                packet.dts -= shift
                packet.stream = copies[packet.stream_index]
                target.mux(packet)
