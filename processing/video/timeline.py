"""When a source's picture starts and ends, and whether the file is whole. Times are on its own clock."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

import av
from av.container import Flags, InputContainer

from processing.core.errors import InputError
from processing.video.truncation import ends_early

_SLACK_SECONDS = 0.25  # by which a whole file's header may overstate its length, besides one frame
_JUMP_SECONDS = 10
_MAKE_UP_TIMES = cast(int, Flags.gen_pts.value)
_STREAMED = ("mpegts", "mpeg")


@dataclass(frozen=True)
class Timeline:
    start: float  # of the first frame that can be shown
    end: float
    last_frame: float  # when the last frame starts; at a variable rate it can last long
    keyframes: list[tuple[float, float]]  # when each is shown and when it is decoded
    indexed: bool  # whether a seek finds the keyframe before it, or lands just anywhere
    spans: dict[int, tuple[float, float]]  # of each stream's packets
    lag: float  # by which the picture's times are later than those of its sound

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def entry(self, time: float) -> float | None:
        """Where to seek to decode the frame shown at `time`. None for the start of the file."""
        index = bisect_right(self.keyframes, (time, time)) - 1
        if index <= 0:
            return None
        shown, decoded = self.keyframes[index]
        # ffmpeg aims 0.13 s early, which would cost a whole group of frames.
        return min(time, shown + 0.15) if self.indexed else decoded - 0.5


@dataclass
class _Scan:
    """Running figures of one stream's packets."""

    packets: int = 0
    start: float = float("inf")
    last_start: float = float("-inf")
    end: float = float("-inf")
    first_clock: float = 0
    clock: float | None = None  # when the latest packet is decoded
    jumps: bool = False
    last_is_torn: bool = False
    keyframes: list[tuple[float, float]] = field(default_factory=list)

    def add(self, packet: av.Packet) -> None:
        self.packets += 1
        self.last_is_torn = packet.is_corrupt
        ticks = packet.dts if packet.pts is None else packet.pts
        if ticks is None:
            return
        tick = float(packet.time_base)
        shown, decoded = ticks * tick, (ticks if packet.dts is None else packet.dts) * tick
        self.jumps |= self.clock is not None and not -1 < decoded - self.clock < _JUMP_SECONDS
        self.first_clock = decoded if self.clock is None else self.first_clock
        self.clock, self.start = decoded, min(self.start, shown)
        if packet.is_keyframe and packet.stream.type == "video":
            self.keyframes.append((shown, decoded))
        if shown >= self.last_start and not packet.is_discard:  # an edit list discards packets
            self.last_start, self.end = shown, shown + (packet.duration or 0) * tick


def read_timeline(
    path: Path, container: InputContainer, video: av.VideoStream
) -> tuple[Timeline, av.VideoFrame]:
    """Read every packet, and decode only the first frame."""
    scans: dict[int, _Scan] = defaultdict(_Scan)
    first = None
    if container.format.name == "avi":
        container.flags &= ~_MAKE_UP_TIMES  # which PyAV does by default, and ffmpeg does not
    for packet in container.demux():
        if packet.size:
            scans[packet.stream.index].add(packet)
        if first is None and packet.stream.index == video.index:
            first = _decode(packet)
    if first is None:
        raise InputError("No frame of it can be decoded. It is damaged, or it only refers to another file.")
    timeline = _timeline(video, scans, first)
    _check_whole(path, container, video, scans)
    return timeline, first


def _decode(packet: av.Packet) -> av.VideoFrame | None:
    try:
        return next(iter(packet.decode()), None)
    except av.InvalidDataError:
        return None  # a recording of a broadcast starts between keyframes


def _timeline(video: av.VideoStream, scans: dict[int, _Scan], first: av.VideoFrame) -> Timeline:
    scan = scans[video.index]
    if first.best_effort_timestamp is None or scan.clock is None or not video.time_base:
        raise InputError("It is a raw stream, whose frames have no times. Save it as an MP4.")
    start = float(first.best_effort_timestamp * video.time_base)
    end = scan.end if scan.end > scan.last_start else scan.end + 1 / float(video.guessed_rate or 30)
    spans = {index: (each.start, each.end) for index, each in scans.items()}
    kind, lag = video.container.format.name, 0.0
    if kind == "avi":
        # It stores no times, so ffmpeg dates each frame by the packet that pushed it out of the decoder.
        lag = start - scan.first_clock if scan.keyframes and scan.keyframes[0][1] == scan.first_clock else 0
        end = scan.clock + end - scan.last_start + lag
    return Timeline(start, end, scan.last_start, sorted(scan.keyframes), kind not in _STREAMED, spans, lag)


def _check_whole(
    path: Path, container: InputContainer, video: av.VideoStream, scans: dict[int, _Scan]
) -> None:
    kind, scan = container.format.name, scans[video.index]
    reached = max(each.end for each in scans.values())
    promised = _promised_end(container, video)
    if promised - reached > _SLACK_SECONDS + (scan.end - scan.start) / scan.packets:
        raise InputError(f"It is cut short: it should last {promised:.1f} s, but ends at {reached:.1f} s.")
    if any(each.last_is_torn for each in scans.values()) or ends_early(path, kind):
        raise InputError("It is cut short: it ends in the middle of its data.")
    if kind in _STREAMED and scan.jumps:
        raise InputError("Its clock jumps, as in recordings joined end to end. Import the parts one by one.")


def _promised_end(container: InputContainer, video: av.VideoStream) -> float:
    """By the header, in the containers whose header states it."""
    if container.format.name == "avi" and video.time_base:
        return float(video.frames * video.time_base)
    # Where these two state none, ffmpeg may guess a duration from a bit rate, and gives it to each stream.
    stated = container.format.name in ("matroska,webm", "flv") and video.duration is None
    if stated or container.format.name in ("mxf", "asf"):
        return (container.duration or 0) / av.time_base
    return 0
