"""The sound check: count some tones. Every recording has the same length, so its size tells nothing."""

import io
import wave

import numpy as np

ATTEMPTS = 2
FEWEST, MOST = 2, 8
_RATE = 16_000
_SLOT_SECONDS = 0.6
_TONE_SECONDS = 0.22


def tone_count(seed: int, step: int) -> int:
    return int(np.random.default_rng([seed, step]).integers(FEWEST, MOST + 1))


def recording(seed: int, step: int) -> bytes:
    """A WAV file of `tone_count` tones, about as loud as the clips."""
    rng = np.random.default_rng([seed, step, 1])
    t = np.arange(int(_TONE_SECONDS * _RATE)) / _RATE
    # The first slot is silent, because wireless headphones miss the start of a sound.
    slots = np.zeros((MOST + 1, int(_SLOT_SECONDS * _RATE)))
    for slot in slots[1 : tone_count(seed, step) + 1]:
        start = rng.integers(len(t) // 2)
        slot[start : start + len(t)] = np.sin(2 * np.pi * rng.uniform(440, 880) * t) * np.hanning(len(t))
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, _RATE, 0, "NONE", ""))
        writer.writeframes((slots * 0.25 * 32767).astype("<i2").tobytes())
    return file.getvalue()
