"""Opening a video that a user gave, which may lie in a zip."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import av
from av.container import InputContainer

from salitrace.errors import InputError
from salitrace.support.tags import ANY_TAGS
from salitrace.support.zips import File

MAX_PIXELS = 8192 * 4320
# No playlists: a submission must not be able to point at other files, such as the truth.
_OPTIONS = {"format_whitelist": "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,yuv4mpegpipe"}


class Extent(NamedTuple):
    frames: int
    height: int
    width: int


def measure(file: File) -> Extent:
    """Frames are counted as packets, without decoding. A header would overstate a file that is cut short."""
    with open_video(file) as container:
        stream = container.streams.video[0]
        frames = sum(packet.size > 0 and not packet.is_discard for packet in container.demux(stream))
        return Extent(frames, stream.codec_context.height, stream.codec_context.width)


@contextmanager
def open_video(file: File, *, header_only: bool = False) -> Iterator[InputContainer]:
    """Any failure to read it, inside the block too, is an InputError.

    Opening decodes the first frames, to learn what the header may not say. `header_only` saves that.
    """
    options = {"codec_whitelist": "none"} if header_only else {}
    try:
        with ExitStack() as stack:
            source = str(file.absolute()) if isinstance(file, Path) else stack.enter_context(file.open("rb"))
            container = stack.enter_context(
                av.open(source, "r", options=options, container_options=_OPTIONS, **ANY_TAGS)
            )
            video = container.streams.video
            if not video or video[0].codec_context is None:
                raise InputError(f"{file} has no picture that can be decoded")
            _check_size(file, video[0].codec_context.width, video[0].codec_context.height)
            yield container
    except av.FFmpegError as error:
        raise InputError(f"{file} cannot be read as a video ({error.strerror})") from error


def check_frame(file: File, number: int, frame: av.VideoFrame) -> None:
    if frame.is_corrupt:
        raise InputError(f"{file} is damaged at frame {number}")
    _check_size(file, frame.width, frame.height)  # a stream may grow midway


def _check_size(file: File, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"{file} is larger than 8K")
