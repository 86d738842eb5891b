"""When a source's picture starts and ends, and how much of it is there. Times are on its own clock."""

from bisect import bisect_right
from dataclasses import dataclass
from pathlib import Path

import av
from av.container import InputContainer

from processing.video.packets import STREAMED, Scan, read_contents
from processing.video.truncation import Shortfall, find_shortfall, last_whole_frame
from salitrace.errors import InputError


@dataclass(frozen=True)
class Timeline:
    start: float  # of the first frame that can be shown
    end: float  # of the last whole frame
    last_frame: float  # when the last frame starts; at a variable rate it can last long
    keyframes: list[tuple[float, float]]  # when each is shown and when it is decoded
    indexed: bool  # whether a seek finds the keyframe before it, or lands just anywhere
    spans: dict[int, tuple[float, float]]  # of each stream's packets
    lag: float  # by which the picture's times are later than those of its sound
    shortfall: Shortfall | None

    @property
    def seconds(self) -> float:
        """Of a file that is cut short, as its header states, so that its middle is the whole file's."""
        return (self.shortfall.stated_end if self.shortfall else self.end) - self.start

    def keyframe_before(self, time: float) -> int:
        """The index of the last keyframe shown by `time`, or -1."""
        return bisect_right(self.keyframes, (time, time)) - 1

    def entry(self, time: float) -> float | None:
        """Where to seek to decode the frame shown at `time`. None for the start of the file."""
        index = self.keyframe_before(time)
        if index <= 0:
            return None
        shown, decoded = self.keyframes[index]
        # ffmpeg aims 0.13 s early, which would cost a whole group of frames.
        return min(time, shown + 0.15) if self.indexed else decoded - 0.5


def read_timeline(
    path: Path, container: InputContainer, video: av.VideoStream
) -> tuple[Timeline, av.VideoFrame]:
    """The timeline, and the first frame."""
    contents, kind = read_contents(container, video), container.format.name
    first, scan = contents.first, contents.scans[video.index]
    if first is None:
        raise InputError("No frame of it can be decoded. It is damaged, or it only refers to another file.")
    if first.best_effort_timestamp is None or scan.clock is None or not video.time_base:
        raise InputError("It is a raw stream, whose frames have no times. Save it as an MP4.")
    if kind in STREAMED and scan.jumps:
        raise InputError("Its clock jumps, as in recordings joined end to end. Import the parts one by one.")
    start = float(first.best_effort_timestamp * video.time_base)
    shortfall = find_shortfall(path, video, contents)
    last = last_whole_frame(path, video, contents)
    end, lag = last.shown + last.duration, 0.0
    if kind == "avi":
        # It stores no times, so ffmpeg dates each frame by the packet that pushed it out of the decoder.
        lag = _decoder_delay(scan, start)
        end = (last.decoded if scan.last_is_torn else scan.clock) + last.duration + lag
    elif "mp4" in kind and video.duration:
        # An edit list can end partway through the last frame.
        stated_end = float(((video.start_time or 0) + video.duration) * video.time_base)
        end = stated_end if last.shown < stated_end < end else end
    spans = {index: (each.start, each.end) for index, each in contents.scans.items()}
    keyframes, indexed = sorted(scan.keyframes), kind not in STREAMED
    return Timeline(start, end, last.shown, keyframes, indexed, spans, lag, shortfall), first


def _decoder_delay(scan: Scan, start: float) -> float:
    return start - scan.first_clock if scan.keyframes and scan.keyframes[0][1] == scan.first_clock else 0
