"""The stored form of a track: one compact, versioned blob.

A track is a float array (n, 3) of time in ms on the video's clock, x and y. Positions are shares of the
picture's width and height, and NaN where an eye tracker lost the eye.

A blob holds whole numbers: time in hundredths of a ms, and positions on a grid that spans the picture.
After the header come the three columns. Each is divided by its greatest common divisor, stored as
zigzag differences, and split into byte planes, which zlib packs far better than interleaved numbers.
"""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

VERSION = 1
TICKS_PER_MS = 100
GRID = 10_000  # the browser's: under half a pixel of a 4K screen
MAX_SAMPLES = 2_000_000
_HEADER = struct.Struct("<BI2I3I")  # version, samples, the grid's width and height, each column's divisor
_LARGEST = 2**30 - 1  # so that every difference fits in 32 bits


class TrackError(ValueError):
    pass


def encode(track: NDArray, grid: tuple[int, int] = (GRID, GRID)) -> bytes:
    """Positions are rounded to `grid`. A multiple of the recording's size keeps its pixels exact."""
    if len(track) > MAX_SAMPLES:
        raise TrackError(f"a track holds at most {MAX_SAMPLES:,} samples")
    scaled = np.rint(np.ascontiguousarray(track.T) * [[TICKS_PER_MS], [grid[0]], [grid[1]]])
    lost = np.isnan(scaled[1]) | np.isnan(scaled[2])
    scaled[1:, lost] = 0
    if not (np.abs(scaled) <= _LARGEST).all():
        raise TrackError("a time or a position is out of range")
    steps = scaled.astype(np.int32)
    steps[:, 1:] -= steps[:, :-1].copy()
    if (steps[0, 1:] < 0).any():
        raise TrackError("times must not run backwards")
    divisors = np.maximum(np.gcd.reduce(steps, axis=1), 1)
    steps //= divisors[:, None]
    zigzag = ((steps << 1) ^ (steps >> 31)).astype("<i4")
    planes = zigzag.view(np.uint8).reshape(3, -1 if len(track) else 0, 4).transpose(2, 0, 1)
    packed = zlib.compress(planes.tobytes() + lost.tobytes(), 1)
    return _HEADER.pack(VERSION, len(track), *grid, *divisors) + packed


def decode(blob: bytes | memoryview) -> NDArray[np.float64]:
    try:
        version, count, width, height, *divisors = _HEADER.unpack_from(blob)
        if version != VERSION or count > MAX_SAMPLES or not (width and height):
            raise TrackError("not a track of a known version")
        inflater = zlib.decompressobj()
        raw = np.frombuffer(inflater.decompress(blob[_HEADER.size :], 13 * count + 1), np.uint8)
    except (struct.error, zlib.error) as error:
        raise TrackError("the track is damaged") from error
    if len(raw) != 13 * count or not inflater.eof:
        raise TrackError("the track is damaged")
    zigzag = raw[: 12 * count].reshape(4, 3 * count).T.copy().view("<u4").reshape(3, count).astype(np.int64)
    columns = np.cumsum((zigzag >> 1) ^ -(zigzag & 1), axis=1) * np.array(divisors)[:, None]
    track = columns.T / [TICKS_PER_MS, width, height]
    track[raw[12 * count :] > 0, 1:] = np.nan
    return track
