"""What a source file holds. Its packets are the authority: headers are often missing or wrong."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from processing.video.ffmpeg import url
from processing.video.format import Size
from processing.video.timeline import Timeline, read_timeline
from salitrace.errors import InputError
from salitrace.support.tags import ANY_TAGS

MAX_SOURCE_BYTES = 50 * 10**9
MAX_PIXELS = 8192 * 8192
# Containers that hold their own data. Playlists, manifests and image patterns name other files.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dv,nut,ivf,rm,gif,yuv4mpegpipe,h264,hevc,m4v"
ONLY_THIS_FILE = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
# A recording may start many seconds before its first keyframe, which tells the pixels' shape.
_LOOK_FAR = {"analyzeduration": str(30 * 10**6), "probesize": str(100 << 20)}

_NOT_FOOTAGE = Disposition.attached_pic | Disposition.timed_thumbnails
# Codes of ITU-T H.273.
UNSPECIFIED, BT709, BT601, BT2020 = 2, 1, 6, 9
PQ, HLG = 16, 18
_FULL_RANGE = 2
_FIELD_ORDERS = {2: "tff", 3: "bff", 4: "tff", 5: "bff"}  # libavcodec's AVFieldOrder


@dataclass(frozen=True)
class Colour:
    matrix: int
    transfer: int
    primaries: int
    full_range: bool

    @property
    def is_hdr(self) -> bool:
        return self.transfer in (PQ, HLG)


@dataclass(frozen=True)
class Source:
    path: Path
    video: int  # stream indexes
    audio: int | None
    size: Size  # upright, in square pixels
    sideways: bool  # stored a quarter turn from upright
    fields: str | None  # None if progressive, "auto" if the frames tell, else "tff" or "bff"
    colour: Colour
    timeline: Timeline
    fps: float | None  # None if it varies


def probe(path: Path) -> Source:
    with open_source(path) as container:
        video, audio = _footage(container), _soundtrack(container)
        try:
            timeline, frame = read_timeline(path, container, video)
        except av.FFmpegError as error:
            raise InputError(f"It is damaged or cut short: {error.strerror}.") from error
        width = round(frame.width * (video.sample_aspect_ratio or 1))
        sideways = round(frame.rotation) % 180 == 90
        size = (frame.height, width) if sideways else (width, frame.height)
        fields = "auto" if frame.interlaced_frame else _FIELD_ORDERS.get(video.codec_context.field_order)
        return Source(path, video.index, audio, size, sideways, fields, _colour(frame), timeline, _fps(video))


def _fps(video: av.VideoStream) -> float | None:
    """The nominal rate, if the mean rate agrees with it."""
    nominal, mean = video.base_rate, video.average_rate
    if not nominal or not mean:
        return None
    # Interlaced video states its rate of fields. A thousandth is the difference between 30 and 29.97.
    return next((float(rate) for rate in (nominal, nominal / 2) if abs(mean / rate - 1) < 0.0005), None)


def open_source(path: Path) -> InputContainer:
    if not path.is_file():
        raise InputError("It is not a file that can be read." if path.exists() else "There is no such file.")
    if re.search("[\ud800-\udfff]", url(path)):
        raise InputError("Its name, or its folder's, is not in UTF-8. Rename it.")
    size = path.stat().st_size
    if not size:
        raise InputError("It is empty.")
    if size > MAX_SOURCE_BYTES:
        raise InputError(f"It is larger than the limit of {MAX_SOURCE_BYTES // 10**9} GB.")
    options = ONLY_THIS_FILE | _LOOK_FAR | {"max_pixels": str(MAX_PIXELS)}
    try:
        return av.open(url(path), options=options, **ANY_TAGS)
    except av.ArgumentError as error:
        raise InputError(
            "It is not a video. Playlists and other files that refer to videos are not read."
        ) from error
    except (av.InvalidDataError, av.EOFError) as error:
        raise InputError("It is not a video, or it is damaged or cut short.") from error
    except av.FFmpegError as error:
        raise InputError(f"It cannot be read: {error.strerror}.") from error


def _footage(container: InputContainer) -> av.VideoStream:
    """The track that a player would show: not a cover or a phone's still, and the default if there is one."""
    tracks = [stream for stream in container.streams.video if not stream.disposition & _NOT_FOOTAGE]
    if not tracks:
        raise InputError(
            "It holds no video, only sound." if container.streams.audio else "It holds no video."
        )
    tracks = [stream for stream in tracks if stream.codec_context]
    if not tracks:
        raise InputError("Its video is in a codec that ffmpeg cannot decode.")
    video = max(tracks, key=lambda track: (track.frames != 1, _is_default(track), math.prod(_size(track))))
    width, height = _size(video)
    if width * height > MAX_PIXELS:
        raise InputError(f"At {width}×{height} it is over the limit of 8192×8192 pixels.")
    return video


def _size(video: av.VideoStream) -> Size:
    return video.codec_context.width, video.codec_context.height


def _soundtrack(container: InputContainer) -> int | None:
    # An iPhone adds spatial sound that nothing can decode, beside an ordinary track.
    tracks = [stream for stream in container.streams.audio if stream.codec_context]
    if container.streams.audio and not tracks:
        raise InputError("Its sound is in a codec that ffmpeg cannot decode.")
    # A transport stream may list an empty one.
    tracks = [stream for stream in tracks if stream.codec_context.channels]
    return max(tracks, key=_is_default).index if tracks else None


def _is_default(stream: av.stream.Stream) -> bool:
    return bool(stream.disposition & Disposition.default)


def _colour(frame: av.VideoFrame) -> Colour:
    transfer, matrix = int(frame.color_trc), int(frame.colorspace)
    if transfer == UNSPECIFIED and "DOVI_RPU_BUFFER" in {data.type.name for data in frame.side_data.values()}:
        raise InputError(
            "It is Dolby Vision profile 5, which has no standard colours. Save it as HDR10 or SDR."
        )
    hdr = transfer in (PQ, HLG)
    if frame.format.is_rgb or frame.format.has_palette:
        matrix = BT709  # the scaler makes it so
    elif matrix in (0, UNSPECIFIED, 3):
        # What players assume.
        high_definition = max(frame.width, frame.height) >= 1280 or min(frame.width, frame.height) > 576
        matrix = BT2020 if hdr else BT709 if high_definition else BT601
    primaries = int(frame.color_primaries)
    if primaries == UNSPECIFIED:
        primaries = BT2020 if hdr else BT709
    return Colour(matrix, transfer, primaries, frame.color_range == _FULL_RANGE)
