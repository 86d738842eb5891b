"""Drawing flat shapes straight onto the planes of a BT.709 yuv420p frame, so that none needs converting."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Points = NDArray[np.float64]  # (n, 2) of x and y
Shape = tuple[str, Points]  # a colour as #rrggbb, and an outline

_FRACTION_BITS = 4
_RGB_TO_YUV = np.array([[46.559, 156.629, 15.812], [-25.664, -86.336, 112.0], [112.0, -101.730, -10.270]])


def _rgb(colour: str) -> NDArray[np.float64]:
    return np.array(list(bytes.fromhex(colour[1:])), dtype=float)


@cache
def _yuv(colour: str) -> tuple[float, ...]:
    return tuple(_RGB_TO_YUV @ _rgb(colour) / 255 + (16, 128, 128))


def mix(first: str, second: str, share: float) -> str:
    return "#" + bytes(int(value) for value in _rgb(first) * (1 - share) + _rgb(second) * share).hex()


def outline(*coordinates: float) -> Points:
    return np.array(coordinates, dtype=float).reshape(-1, 2)


def ellipse(x: float, y: float, width: float, height: float, start: float = 0, end: float = 1) -> Points:
    """With those half-axes. `start` and `end` are shares of a clockwise turn from the right."""
    angles = 2 * np.pi * np.linspace(start, end, 48)
    return np.column_stack([x + width * np.cos(angles), y + height * np.sin(angles)])


def disc(x: float, y: float, radius: float) -> Points:
    return ellipse(x, y, radius, radius)


def star(tips: int, inner: float) -> Points:
    """Of radius 1, with a tip at the top."""
    angles = np.pi * np.arange(2 * tips) / tips
    return np.column_stack([np.sin(angles), -np.cos(angles)]) * np.tile([1, inner], tips)[:, None]


def turned(points: Points, angle: float) -> Points:
    return points @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def placed(shapes: list[Shape], at: ArrayLike, scale: ArrayLike, angle: float = 0) -> list[Shape]:
    return [(colour, turned(points * np.asarray(scale), angle) + np.asarray(at)) for colour, points in shapes]


@dataclass
class Canvas:
    """Its unit of length is the picture's shorter side."""

    width: int
    height: int
    data: NDArray[np.uint8]

    @classmethod
    def gradient(cls, width: int, height: int, colours: tuple[str, ...]) -> "Canvas":
        canvas = cls(width, height, np.empty(width * height * 3 // 2, np.uint8))
        for plane, stops in zip(canvas.planes(), np.array([_yuv(c) for c in colours]).T, strict=True):
            rows = np.linspace(0, len(stops) - 1, len(plane))
            plane[:] = np.interp(rows, np.arange(len(stops)), stops).round()[:, None]
        return canvas

    def copy(self) -> "Canvas":
        return Canvas(self.width, self.height, self.data.copy())

    def planes(self) -> list[NDArray[np.uint8]]:
        pixels = self.width * self.height
        chroma = self.data[pixels:].reshape(2, self.height // 2, self.width // 2)
        return [self.data[:pixels].reshape(self.height, self.width), *chroma]

    def draw(self, shapes: list[Shape]) -> None:
        for channel, plane in enumerate(self.planes()):
            for colour, points in shapes:
                corners = ((points * min(plane.shape) - 0.5) * 2**_FRACTION_BITS).astype(np.int32)
                cv2.fillPoly(plane, [corners], (_yuv(colour)[channel],), cv2.LINE_AA, _FRACTION_BITS)
