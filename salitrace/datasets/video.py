"""Any frames of a video, exactly as decoding it from its start gives them.

A frame's number is the rank of its timestamp, so nothing is worked out from a frame rate. Decoding starts at
the last keyframe before the window, and passes over the frames that nothing wanted depends on.
"""

from bisect import bisect_right
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import cached_property
from itertools import dropwhile, islice
from typing import NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from salitrace.errors import InputError
from salitrace.support.video import Extent, check_frame, measure, open_video
from salitrace.support.zips import File

Frames = Generator[av.VideoFrame, None, None]


class _Times(NamedTuple):
    """Timestamps, ascending. Both are empty if the file lacks them or repeats one."""

    frames: NDArray[np.int64]
    keyframes: list[int]


class Video:
    """It keeps no file open and starts no thread, so it can be forked, pickled and shared by threads."""

    def __init__(self, file: File) -> None:
        self.file = file

    @cached_property
    def extent(self) -> Extent:
        """From an MP4's index, since a training run starts by asking this of every clip."""
        with open_video(self.file, header_only=True) as container:
            stream = container.streams.video[0]
            if "mp4" in container.format.name and stream.frames:
                frames = sum(not entry.is_discard for entry in stream.index_entries)
                return Extent(frames, stream.codec_context.height, stream.codec_context.width)
        return measure(self.file)

    def decode(self, window: range) -> Frames:
        """The frames with these numbers, which ascend."""
        done = 0
        for way in (self._from_keyframe, self._from_start):
            with closing(way(window[done:])) as frames:
                for frame in frames:
                    check_frame(self.file, window[done], frame)
                    done += 1
                    yield frame
        if done < len(window):
            raise InputError(f"{self.file} is damaged: it has no frame {window[done]}")

    @cached_property
    def _times(self) -> _Times:
        frames, keyframes = [], []
        with open_video(self.file, header_only=True) as container:
            for packet in container.demux(video=0):
                if packet.size and not packet.is_discard:
                    frames.append(packet.pts)
                if packet.is_keyframe and packet.pts is not None:
                    keyframes.append(packet.pts)
            # Only these formats store every frame's time. In others, FFmpeg guesses.
            is_timed = container.format.name.startswith(("mov", "matroska"))
        # With some missing, a later frame would take the number of an earlier one.
        if len(frames) < self.extent.frames:
            raise InputError(f"{self.file} is cut short: it has {len(frames)} of {self.extent.frames} frames")
        if not is_timed or None in frames or len(set(frames)) < len(frames):
            frames, keyframes = [], []
        return _Times(np.sort(np.array(frames, np.int64)), sorted(keyframes))

    def _from_keyframe(self, window: range) -> Frames:
        """Ends early if the decoder does not give the frame that is due, as after a false keyframe."""
        wanted = self._times.frames[window.start : window.stop : window.step].tolist()
        if not wanted or not (passed := bisect_right(self._times.keyframes, wanted[0])):
            return
        done = 0
        with open_video(self.file) as container:
            for frame in _decode(container, self._times.keyframes[passed - 1], set(wanted)):
                if frame.pts is None or frame.pts > wanted[done]:
                    return
                if frame.pts == wanted[done]:
                    yield frame
                    done += 1
                    if done == len(wanted):
                        return

    def _from_start(self, window: range) -> Frames:
        if window:
            with open_video(self.file) as container:
                container.streams.video[0].codec_context.thread_count = 1
                yield from islice(container.decode(video=0), window.start, window.stop, window.step)


def _decode(
    container: av.container.InputContainer, keyframe: int, wanted: set[int]
) -> Iterator[av.VideoFrame]:
    """The frames at the `wanted` times and some others, from the keyframe at that time on."""
    stream = container.streams.video[0]
    codec = stream.codec_context
    codec.thread_count = 1  # a loader's workers have a core each
    # In H.264 no frame depends on a non-reference one. In HEVC, one of a higher layer may.
    can_skip = codec.name == "h264"
    container.seek(keyframe, stream=stream)
    for packet in dropwhile(lambda packet: packet.pts != keyframe, container.demux(stream)):
        codec.skip_frame = "NONREF" if can_skip and packet.pts not in wanted else "DEFAULT"
        yield from packet.decode()
