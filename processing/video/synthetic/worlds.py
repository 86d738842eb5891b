"""The places in which figures move. `extent` is the picture's width and height in canvas units."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from processing.video.synthetic import figures
from processing.video.synthetic.canvas import Points, Shape, disc, ellipse, mix, outline, placed, star
from processing.video.synthetic.figures import INK, WHITE

Extent = tuple[float, float]
Sky = tuple[str, str, str]  # from the top down


def _ridge(rng: Generator, extent: Extent, rise: float, roughness: float, octaves: int) -> Points:
    width, height = extent
    x = np.linspace(-0.02, width + 0.02, 160)
    waves = sum(np.sin(x * 3 * 1.9**k + rng.uniform(0, 7)) / 2**k for k in range(octaves))
    crest = np.column_stack([x, height - rise + roughness * waves])
    return np.concatenate([crest, outline(width + 0.02, height + 0.02, -0.02, height + 0.02)])


def _glow(at: Points, radius: float, colour: str, sky: str) -> list[Shape]:
    return [
        (mix(sky, colour, share), disc(at[0], at[1], radius * size)) for share, size in ((0.25, 1.35), (1, 1))
    ]


def _reef(rng: Generator, extent: Extent, sky: Sky) -> list[Shape]:
    shapes = [(mix(sky[2], INK, 0.15), _ridge(rng, extent, 0.3, 0.05, 4))]
    y = np.linspace(0, 1, 24)
    for x in rng.uniform(0, extent[0], round(22 * extent[0])):
        middle, half = 0.018 * np.sin(9 * y + rng.uniform(0, 7)), 0.014 * np.sqrt(1 - y)
        leaf = np.concatenate(
            [np.column_stack([middle - half, -y]), np.column_stack([middle + half, -y])[::-1]]
        )
        green = mix(sky[2], "#3fd6a0", rng.uniform(0.2, 0.7))
        shapes += placed([(green, leaf)], (x, extent[1]), (1, rng.uniform(0.18, 0.45)))
    shapes.append((mix(sky[2], "#f0d9a0", 0.6), _ridge(rng, extent, 0.08, 0.015, 2)))
    for x in rng.uniform(0, extent[0], 7):
        shapes += placed(
            [("#d9776b", star(5, 0.45))], (x, extent[1] - 0.03), rng.uniform(0.012, 0.024), x * 9
        )
    return shapes


def _mountains(rng: Generator, extent: Extent, sky: Sky) -> list[Shape]:
    sun = np.array([rng.uniform(0.2, 0.8) * extent[0], extent[1] - 0.42])
    ranges = [
        (mix(sky[1], INK, 0.15 + 0.2 * k), _ridge(rng, extent, 0.36 - 0.09 * k, 0.045, 5)) for k in range(4)
    ]
    return [*_glow(sun, 0.11, "#ffedc2", mix(sky[1], sky[2], 0.3)), *ranges]


def _space(rng: Generator, extent: Extent, sky: Sky) -> list[Shape]:
    shapes = []
    for at in rng.uniform(0, 1, (140, 2)) * extent:
        shapes += placed(
            [(mix(sky[1], WHITE, rng.uniform(0.3, 0.9)), star(4, 0.35))], at, rng.uniform(0.002, 0.008)
        )
    globe, ring = mix(sky[1], "#f2a679", 0.55), mix(sky[1], WHITE, 0.5)
    band = np.concatenate([ellipse(0, 0, 1.9, 0.5), ellipse(0, 0, 1.5, 0.36)[::-1]])
    planet = [(globe, disc(0, 0, 1)), (ring, band), (globe, ellipse(0, 0, 1, 1, 0.5, 1))]
    shapes += placed(planet, (rng.uniform(0.15, 0.85) * extent[0], 0.25), 0.09, -0.3)
    shapes += [(mix(sky[2], INK, 0.35), _ridge(rng, extent, 0.2, 0.03, 5))]
    shapes += [(mix(sky[2], WHITE, 0.2), _ridge(rng, extent, 0.12, 0.01, 2))]
    for x in np.arange(0.1, extent[0], 0.24):
        size = rng.uniform(0.025, 0.06)
        shapes.append((sky[2], ellipse(x, extent[1] - rng.uniform(0.03, 0.08), size, size / 4)))
    return shapes


def _hills(rng: Generator, extent: Extent, sky: Sky) -> list[Shape]:
    shapes = _glow(
        np.array([rng.uniform(0.1, 0.9) * extent[0], 0.17]), 0.07, "#fff6cf", mix(sky[0], sky[1], 0.3)
    )
    for k in range(3):
        grass, hill = mix(sky[1], "#2f8f4e", 0.4 + 0.28 * k), _ridge(rng, extent, 0.32 - 0.1 * k, 0.035, 2)
        fir = [(mix(grass, INK, 0.25), star(3, 0.5) * (1 - 0.2 * j) - (0, 0.3 + 0.5 * j)) for j in range(3)]
        shapes.append((grass, hill))
        for at in rng.choice(hill[:-2], round(5 * extent[0])):
            shapes += placed(fir, at, (0.022 + 0.012 * k, 0.026 + 0.016 * k))
    return shapes


def _bubble(sky: Sky) -> list[Shape]:
    return [
        (mix(sky[1], WHITE, 0.3), disc(0, 0, 0.014)),
        (mix(sky[1], WHITE, 0.7), disc(-0.004, -0.005, 0.003)),
    ]


def _cloud(sky: Sky) -> list[Shape]:
    puffs = ((-0.08, 0.05), (0, 0.08), (0.09, 0.045))
    return [(mix(sky[1], WHITE, 0.55), ellipse(x, 0, 1.1 * size, size, 0.5, 1)) for x, size in puffs]


def _comet(sky: Sky) -> list[Shape]:
    return [(mix(sky[1], WHITE, 0.35), outline(0, -0.002, 0, 0.002, -0.09, 0)), (WHITE, disc(0, 0, 0.003))]


@dataclass(frozen=True)
class World:
    name: str
    figure_name: str
    figure: Callable[[str, float], list[Shape]]
    scenery: Callable[[Generator, Extent, Sky], list[Shape]]
    drifter: Callable[[Sky], list[Shape]]  # small things that pass slowly behind the figures
    drift: tuple[float, float]  # canvas units a second
    skies: tuple[Sky, ...]


_WATERS = (("#4fd1d9", "#1787b8", "#0d3f7a"), ("#6fdcc0", "#168f9e", "#123c63"))
_SUNSETS = (("#39307a", "#d9708a", "#ffd08a"), ("#27508f", "#e39a7b", "#ffe6a3"))
_NIGHTS = (("#090b26", "#221a52", "#5b3f8c"), ("#050f24", "#0f2f52", "#2b6a86"))
_DAYS = (("#4aa8ec", "#a9dcf7", "#f2fae6"), ("#6f9fe8", "#cfdcf5", "#ffe9c9"))

WORLDS = (
    World("reef", "fish", figures.fish, _reef, _bubble, (0, -0.09), _WATERS),
    World("sunset", "balloon", figures.balloon, _mountains, _cloud, (0.02, 0), _SUNSETS),
    World("orbit", "flying saucer", figures.saucer, _space, _comet, (0.12, 0), _NIGHTS),
    World("hills", "bird", figures.bird, _hills, _cloud, (-0.025, 0), _DAYS),
)
