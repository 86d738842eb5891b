"""One pass over a file's packets. Times are in seconds, on the file's own clock."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, cast

import av
from av.container import Flags, InputContainer

# Containers made for broadcast. They have no index, and a recording of one starts and stops at any byte.
STREAMED = ("mpegts", "mpeg")
_JUMP_SECONDS = 10
_MAKE_UP_TIMES = cast(int, Flags.gen_pts.value)
_REORDERED = 32  # frames are stored at most 16 places from where they are shown, and may be two packets each


class Times(NamedTuple):
    shown: float
    decoded: float
    duration: float


@dataclass
class Scan:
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
    tail: deque[Times] = field(default_factory=lambda: deque(maxlen=_REORDERED))

    def add(self, packet: av.Packet) -> None:
        self.packets += 1
        self.last_is_torn = packet.is_corrupt
        if not (times := times_of(packet)):
            return
        shown, decoded, duration = times
        self.jumps |= self.clock is not None and not -1 < decoded - self.clock < _JUMP_SECONDS
        self.first_clock = decoded if self.clock is None else self.first_clock
        self.clock, self.start = decoded, min(self.start, shown)
        if packet.is_keyframe and isinstance(packet.stream, av.VideoStream):
            self.keyframes.append((shown, decoded))
        if not packet.is_discard:  # an edit list discards packets
            self.tail.append(times)
            if shown >= self.last_start:
                self.last_start, self.end = shown, shown + duration


@dataclass
class Contents:
    scans: dict[int, Scan] = field(default_factory=lambda: defaultdict(Scan))  # by stream
    first: av.VideoFrame | None = None  # the first frame that can be shown


def times_of(packet: av.Packet) -> Times | None:
    ticks = packet.dts if packet.pts is None else packet.pts
    if ticks is None:
        return None
    tick = float(packet.time_base)
    decoded = ticks if packet.dts is None else packet.dts
    return Times(ticks * tick, decoded * tick, (packet.duration or 0) * tick)


def demux(container: InputContainer) -> Iterator[av.Packet]:
    """With the times that ffmpeg gives them. Each stream ends with an empty packet, for its decoder."""
    if container.format.name == "avi":
        container.flags &= ~_MAKE_UP_TIMES  # which PyAV does by default, and ffmpeg does not
    return container.demux()


def decode(packet: av.Packet) -> list[av.VideoFrame]:
    try:
        return cast(list[av.VideoFrame], packet.decode())
    except av.InvalidDataError:
        return []  # a recording starts between keyframes


def read_contents(container: InputContainer, video: av.VideoStream) -> Contents:
    """Read every packet, and decode only the first frame."""
    contents, streamed = Contents(), container.format.name in STREAMED
    # Some decoders make up grey pictures for what comes before the first keyframe.
    awaits_keyframe = streamed
    for packet in demux(container):
        if packet.size:
            contents.scans[packet.stream_index].add(packet)
        if packet.stream is not video:  # the empty last packets all have the index 0
            continue
        awaits_keyframe = awaits_keyframe and not packet.is_keyframe
        if contents.first is None and not awaits_keyframe:
            contents.first = next(iter(decode(packet)), None)
            if streamed and contents.first and contents.first.is_corrupt:
                contents.first, awaits_keyframe = None, True
                video.codec_context.flush_buffers()
    return contents
