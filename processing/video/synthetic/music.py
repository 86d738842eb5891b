"""A quiet tune for a scene."""

import numpy as np
from numpy.typing import NDArray

from processing.video.format import SAMPLE_RATE

_PENTATONIC = np.array([0, 2, 4, 7, 9, 12, 14, 16])  # semitones; no two of these clash
_RING_SECONDS = 1.2


def tune(rng: np.random.Generator, seconds: float) -> NDArray[np.float32]:
    """(samples, 2) of bell-like notes over a slower bass."""
    sound = np.zeros((round(seconds * SAMPLE_RATE), 2), np.float32)
    root, beat = rng.uniform(260, 350), round(rng.uniform(0.26, 0.4) * SAMPLE_RATE)
    step = 3
    for count, start in enumerate(range(0, len(sound), beat)):
        step = (step + rng.choice([-2, -1, 1, 2])) % len(_PENTATONIC)
        notes = _bell(root * 2 ** (_PENTATONIC[step] / 12))
        if count % 4 == 0:
            notes += _bell(root / 2 * 2 ** (rng.choice([0, 7, -3]) / 12))
        left = rng.uniform(0.3, 0.7)
        sound[start : start + len(notes)] += np.outer(notes[: len(sound) - start], (left, 1 - left))
    fade_out = np.minimum(np.arange(len(sound), 0, -1) / (0.1 * SAMPLE_RATE), 1)
    return (sound * fade_out[:, None]).astype(np.float32)


def _bell(pitch: float) -> NDArray[np.floating]:
    t = np.arange(round(_RING_SECONDS * SAMPLE_RATE), dtype=np.float32) / SAMPLE_RATE
    angle = 2 * np.pi * float(pitch) * t
    return 0.2 * (np.sin(angle) + 0.25 * np.sin(2 * angle)) * np.minimum(t / 0.01, 1) * np.exp(-5 * t)
