"""A ZIP64 archive as a stream of bytes.

`zipfile` keeps a record of each member in memory, and a dataset has a million PNGs. Here the records wait
in a temporary file. Members are stored as they are, with one fixed date, so equal files give equal archives.
"""

import struct
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

_BLOCK = 1 << 18
_VERSION = 45
_MADE_ON_UNIX = 3 << 8 | _VERSION
_UTF8_NAMES = 1 << 11
_DATE = 1 << 5 | 1  # 1 January 1980
_FILE_MODE = 0o100644 << 16
_SEE_ZIP64 = 0xFFFFFFFF


def zip_stream(members: Iterable[tuple[str, Path]]) -> Iterator[bytes]:
    """Each member is a name, and a file that need only exist until the next member is asked for."""
    pending = bytearray()
    for part in _parts(members):
        pending += part
        if len(pending) >= _BLOCK:
            yield bytes(pending)
            pending.clear()
    yield bytes(pending)


def _parts(members: Iterable[tuple[str, Path]]) -> Iterator[bytes]:
    offset = count = 0
    with tempfile.TemporaryFile() as directory:
        for name, path in members:
            with path.open("rb") as file:
                crc = 0
                for block in _blocks(file):
                    crc = zlib.crc32(block, crc)
                size = file.tell()
                header, record = _headers(name.encode(), crc, size, offset)
                directory.write(record)
                yield header
                yield from _blocks(file)
            offset, count = offset + len(header) + size, count + 1
        yield from _blocks(directory)
        yield _ending(count, directory.tell(), offset)


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    while block := file.read(_BLOCK):
        yield block


def _headers(name: bytes, crc: int, size: int, offset: int) -> tuple[bytes, bytes]:
    """A member's local header, and its record in the central directory."""
    shared = struct.pack("<5H3IH", _VERSION, _UTF8_NAMES, 0, 0, _DATE, crc, _SEE_ZIP64, _SEE_ZIP64, len(name))
    sizes, with_offset = (
        struct.pack("<2H2Q", 1, 16, size, size),
        struct.pack("<2H3Q", 1, 24, size, size, offset),
    )
    header = b"PK\3\4" + shared + struct.pack("<H", len(sizes)) + name + sizes
    place = struct.pack("<4H2I", len(with_offset), 0, 0, 0, _FILE_MODE, _SEE_ZIP64)
    return header, b"PK\1\2" + struct.pack("<H", _MADE_ON_UNIX) + shared + place + name + with_offset


def _ending(count: int, length: int, offset: int) -> bytes:
    """`length` and `offset` are the central directory's."""
    return (
        struct.pack("<4sQ2H2I4Q", b"PK\6\6", 44, _MADE_ON_UNIX, _VERSION, 0, 0, count, count, length, offset)
        + struct.pack("<4sIQI", b"PK\6\7", 0, offset + length, 1)
        + struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 0xFFFF, 0xFFFF, _SEE_ZIP64, _SEE_ZIP64, 0)
    )
