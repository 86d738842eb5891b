"""Signs in a file's own structure that its end is missing. ffmpeg reads such files without complaint."""

import struct
from pathlib import Path
from typing import BinaryIO

_TRANSPORT_PACKET_BYTES = (188, 192, 204)
# Cameras append data of their own after these, which need not be laid out as boxes.
_NEEDED_BOXES = (b"moov", b"moof", b"mdat")


def ends_early(path: Path, container_format: str) -> bool:
    size = path.stat().st_size
    if container_format == "mpegts":
        return all(size % packet for packet in _TRANSPORT_PACKET_BYTES)
    if container_format.startswith("mov,"):
        with path.open("rb") as file:
            return _last_box_is_torn(file, size)
    return False


def _last_box_is_torn(file: BinaryIO, size: int) -> bool:
    at = 0
    while at + 8 <= size:
        file.seek(at)
        length, kind, long_length = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\xff"))
        length = long_length if length == 1 else length
        if length < 8:  # 0 means "to the end of the file"
            return False
        at += length
        if at > size:
            return kind in _NEEDED_BOXES
    return False
