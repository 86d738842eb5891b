"""The things that move. Each faces right, spans about -1..1, and leaves its centre free for a badge."""

import numpy as np

from processing.video.synthetic.canvas import Shape, disc, ellipse, mix, outline, placed, star, turned

WHITE, INK = "#fffaf0", "#1b2140"
COLOURS = ("#ff5d47", "#ffb627", "#f25cb0", "#c3e82e", "#9b6bff")
BADGES = {
    "A star": star(5, 0.42),
    "A triangle": star(3, 0.5),
    "A square": turned(star(4, 0.707), np.pi / 4) * 0.9,
    "A cross": np.concatenate([turned(outline(-3, -3, -3, -9, 3, -9) / 10, k * np.pi / 2) for k in range(4)]),
    "A moon": np.concatenate([ellipse(0, 0, 0.9, 0.9, 0.15, 0.85), ellipse(0.53, 0, 0.7, 0.73, 0.75, 0.25)]),
}


def badge(name: str) -> list[Shape]:
    return [(WHITE, disc(0, 0, 0.33)), (INK, BADGES[name] * 0.27)]


def fish(colour: str, t: float) -> list[Shape]:
    fin, beat = mix(colour, INK, 0.25), 0.12 * np.sin(9 * t)
    return [
        (fin, outline(-0.6, 0, -1.3 + beat, -0.55, -1.1 + beat, 0, -1.3 + beat, 0.55)),
        (fin, outline(0.4, -0.45, -0.2, -0.9, -0.55, -0.75, -0.5, -0.3)),
        (fin, outline(0.2, 0.45, -0.25 - beat, 0.85, -0.35, 0.4)),
        (colour, ellipse(0.05, 0, 0.9, 0.58)),
        (mix(colour, WHITE, 0.45), ellipse(0.05, 0, 0.9, 0.58, 0.08, 0.42)),
        (WHITE, disc(0.6, -0.14, 0.15)),
        (INK, disc(0.64, -0.14, 0.08)),
    ]


def balloon(colour: str, t: float) -> list[Shape]:
    envelope = np.concatenate([ellipse(0, -0.15, 0.8, 0.8, 0.4, 1.1), outline(0.2, 0.8, -0.2, 0.8)])
    stripes = [(colour, 1), (mix(colour, WHITE, 0.7), 0.72), (colour, 0.42)]
    return [
        *[(INK, outline(x - 0.01, 0.8, x + 0.01, 0.8, 0.7 * x, 1.1)) for x in (-0.18, 0.18)],
        ("#ffe27a", ellipse(0, 0.9, 0.05, 0.1 + 0.03 * np.sin(17 * t))),
        *[(shade, envelope * (width, 1)) for shade, width in stripes],
        ("#7a4a2b", outline(-0.18, 1.03, 0.18, 1.03, 0.14, 1.28, -0.14, 1.28)),
    ]


def saucer(colour: str, t: float) -> list[Shape]:
    lamps = [(x, "#fff3a3" if np.sin(5 * t + 3 * x) > 0 else INK) for x in (-0.85, -0.55, 0.55, 0.85)]
    return [
        ("#7fe7ff", ellipse(0, 0.36, 0.4, 0.22 + 0.04 * np.sin(13 * t))),
        ("#bdefff", ellipse(0, -0.2, 0.55, 0.62, 0.5, 1)),
        ("#58c15a", ellipse(0.05, -0.43, 0.24, 0.26)),
        *[(INK, disc(x, -0.52, 0.045)) for x in (0, 0.16)],
        (mix(colour, INK, 0.35), ellipse(0, 0.08, 1.05, 0.36)),
        (colour, ellipse(0, 0, 1.15, 0.32)),
        *[(shade, disc(x, 0.02, 0.07)) for x, shade in lamps],
    ]


def bird(colour: str, t: float) -> list[Shape]:
    dark, flap = mix(colour, INK, 0.3), np.sin(8 * t)
    wing = [(dark, np.concatenate([ellipse(0, 0, 0.4, 0.85, 0.5, 0.7), outline(0.2, -0.5, 0.4, 0)]))]
    return [
        *placed(wing, (-0.1, -0.2), (1, 0.75 + 0.35 * flap), -0.35 + 0.25 * flap),
        (dark, outline(-0.5, -0.15, -1.3, -0.35, -1.1, -0.05, -1.3, 0.2, -0.5, 0.25)),
        ("#ffd25e", outline(0.85, -0.42, 1.25, -0.27, 0.85, -0.14)),
        (colour, ellipse(0, 0.03, 0.75, 0.5)),
        (mix(colour, WHITE, 0.55), ellipse(0, 0.03, 0.75, 0.5, 0.02, 0.38)),
        (colour, disc(0.58, -0.28, 0.36)),
        (WHITE, disc(0.68, -0.35, 0.12)),
        (INK, disc(0.71, -0.35, 0.065)),
    ]
