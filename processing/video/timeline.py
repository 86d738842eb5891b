"""When a source's picture starts and ends, and whether the file is whole. Times are on its own clock."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field

import av
from av.container import InputContainer

from processing.core.errors import InputError

_TRANSPORT_PACKET_BYTES = (188, 192, 204)
_SLACK_SECONDS = 0.25  # by which a whole file's header may overstate its length, besides one frame
_JUMP_SECONDS = 10
_STREAMED = ("mpegts", "mpeg")


@dataclass(frozen=True)
class Timeline:
    start: float  # of the first frame that can be shown
    end: float
    last_frame: float  # when the last frame starts; at a variable rate it can last long
    keyframes: list[tuple[float, float]]  # when each is shown and when it is decoded
    indexed: bool  # whether a seek finds the keyframe before it, or lands just anywhere
    spans: dict[int, tuple[float, float]]  # of each stream's packets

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
    clock: float | None = None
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
        self.clock, self.start = decoded, min(self.start, shown)
        if packet.is_keyframe and packet.stream.type == "video":
            self.keyframes.append((shown, decoded))
        if shown >= self.last_start and not packet.is_discard:  # an edit list discards packets
            self.last_start, self.end = shown, shown + (packet.duration or 0) * tick


def read_timeline(container: InputContainer, video: av.VideoStream) -> tuple[Timeline, av.VideoFrame]:
    """Read every packet, and decode only the first frame."""
    scans: dict[int, _Scan] = defaultdict(_Scan)
    first = None
    for packet in container.demux():
        if packet.size:
            scans[packet.stream.index].add(packet)
        if first is None and packet.stream.index == video.index:
            first = _decode(packet)
    if first is None:
        raise InputError("No frame of it can be decoded. It is damaged, or it only refers to another file.")
    _check_whole(container, video, scans)
    return _timeline(video, scans, first), first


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
    indexed = video.container.format.name not in _STREAMED
    return Timeline(start, end, scan.last_start, sorted(scan.keyframes), indexed, spans)


def _check_whole(container: InputContainer, video: av.VideoStream, scans: dict[int, _Scan]) -> None:
    kind, scan = container.format.name, scans[video.index]
    reached = max(each.end for each in scans.values())
    promised = _promised_end(container, video)
    if promised - reached > _SLACK_SECONDS + (scan.end - scan.start) / scan.packets:
        raise InputError(f"It is cut short: it should last {promised:.1f} s, but ends at {reached:.1f} s.")
    ragged = kind == "mpegts" and all(container.size % size for size in _TRANSPORT_PACKET_BYTES)
    unreached = any(entry.pos + entry.size > container.size for entry in video.index_entries)
    if ragged or unreached or any(each.last_is_torn for each in scans.values()):
        raise InputError("It is cut short: it ends in the middle of its data.")
    if kind in _STREAMED and scan.jumps:
        raise InputError("Its clock jumps, as in recordings joined end to end. Import the parts one by one.")


def _promised_end(container: InputContainer, video: av.VideoStream) -> float:
    """By the header, in the containers whose header states it."""
    if container.format.name == "avi" and video.time_base:
        return float(video.frames * video.time_base)
    if container.format.name in ("matroska,webm", "flv", "mxf", "asf"):
        return (container.duration or 0) / av.time_base
    return 0
