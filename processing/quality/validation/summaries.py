"""From each clip's numbers to the means of a study. Clips weigh equally."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from processing.core.reliability import spearman_brown
from processing.core.validation.clip import Measured, chance
from processing.core.validation.curves import SIZES, Curves
from processing.core.validation.estimates import Estimate, estimate
from processing.core.validation.frames import METRICS
from processing.core.validation.repeats import Repeat
from processing.core.validation.steps import STEPS
from processing.core.validation.sweep import SHIFTS_MS, Candidates, choose, held_out
from processing.quality.validation.result import (
    AgainstHalf,
    ClipScores,
    Comparison,
    Curve,
    Eyes,
    Growth,
    Reliability,
    Scores,
    Settings,
    TruthKind,
    Tuning,
    Worth,
)

LEAST_CLIPS = 4  # to choose settings on some and score them on another
_OVER_CHANCE = 0.05  # the least gain in CC over unrelated clips that means anything
_PEAK = 0.02  # likewise, of the best shift over another
_LIMITS = {"cc": (-1, 1), "sim": (0, 1), "nss": (-math.inf, math.inf), "auc_judd": (0, 1)}
_QUOTED_SIZES = (1, 3, 5, 10, 20, 50, 100)
_RESAMPLES = 1000


def scores(by_clip: Sequence[NDArray]) -> Scores:
    columns = zip(METRICS, np.array(by_clip).T, strict=False)
    return {metric: estimate(values, _LIMITS[metric]) for metric, values in columns}


def comparison(truth: TruthKind, role: str, clips: Sequence[Measured]) -> Comparison:
    steps = {step: np.array([clip.steps.scores[step] for clip in clips]) for step in STEPS}
    halves = [clip.halves for clip in clips if clip.halves]
    against_half = None
    if halves:
        ceiling, crowd, floor = zip(*((one.ceiling, one.crowd, one.floor) for one in halves), strict=True)
        against_half = AgainstHalf(len(halves), scores(ceiling), scores(crowd), scores(floor))
    gaze, cursors = sum(clip.gaze for clip in clips), sum(clip.kept - clip.gaze for clip in clips)
    by_shift = np.array([clip.shifts for clip in clips if clip.shifts is not None and cursors])
    best = int(by_shift.mean(axis=0).argmax()) if len(by_shift) else None
    unrelated = chance(clips)
    # Judged at the best shift, so that a wrong `shift_ms` is not taken for bad data.
    best_cc, floor_scores = _cc_at(clips, best), scores([clip.steps.floor for clip in clips])
    at_chance = not _is_clear(best_cc - unrelated.clip(0), _OVER_CHANCE)
    if best is not None and (at_chance or not stands_out(by_shift, best)):
        best = None
    return Comparison(
        truth=truth,
        role=role,
        cursor_views=cursors,
        gaze_views=gaze,
        steps={step: scores(list(values)) for step, values in steps.items()},
        gains={after: estimate((steps[after] - steps[before])[:, 0]) for before, after in pairwise(STEPS)},
        floor=floor_scores,
        beats_floor=bool(best_cc.mean() > floor_scores["cc"].mean),
        against_half=against_half,
        chance=estimate(unrelated),
        at_chance=at_chance,
        shifts=[estimate(cc) for cc in by_shift.T],
        best_shift_ms=None if best is None else SHIFTS_MS[best],
        clips=sorted(map(_clip_scores, clips), key=lambda clip: -clip.steps["trimmed"]["cc"]),
    )


def stands_out(by_shift: NDArray, best: int) -> bool:
    """From (clips, SHIFTS_MS) of CC: whether this shift is clearly better than none, or than the worst.

    The worst alone would not do. It is often the longest, on which clips differ most.
    """
    rivals = (SHIFTS_MS.index(0), by_shift.mean(axis=0).argmin())
    return any(_is_clear(by_shift[:, best] - by_shift[:, rival], _PEAK) for rival in rivals)


def _cc_at(clips: Sequence[Measured], shift: int | None) -> NDArray[np.float64]:
    """Each clip's CC at this one of SHIFTS_MS, or else as the study has it."""
    return np.array(
        [
            clip.steps.scores["trimmed"][0] if shift is None or clip.shifts is None else clip.shifts[shift]
            for clip in clips
        ]
    )


def _is_clear(gains: NDArray, least: float) -> bool:
    gain = estimate(gains)
    # The interval of two or three clips is so wide that it would doubt good data.
    return gain.mean >= least and (len(gains) < LEAST_CLIPS or gain.is_above_zero)


def _clip_scores(one: Measured) -> ClipScores:
    def named(values: NDArray) -> dict[str, float]:
        return dict(zip(METRICS, values.round(4).tolist(), strict=True))

    steps = {step: named(values) for step, values in one.steps.scores.items()}
    shifts = [] if one.shifts is None else one.shifts.round(4).tolist()
    return ClipScores(
        one.clip.name, one.views, one.kept, one.observers, steps, named(one.steps.floor), shifts
    )


def _usual_length(curves: Sequence[NDArray]) -> int:
    """As far as three clips in four go. All points of a curve must be of the same clips."""
    return int(np.quantile([len(curve) for curve in curves], 0.25, method="higher"))


def _table(curves: Sequence[NDArray], length: int) -> NDArray:
    return np.array([curve[:length] for curve in curves if len(curve) >= length])


def _curve(table: NDArray) -> Curve:
    """From (clips, sizes) of CC."""
    return Curve(len(table), SIZES[: table.shape[1]].tolist(), [estimate(cc) for cc in table.T])


def growth(curves: Sequence[Curves]) -> Growth | None:
    on_all = [one.crowd for one in curves if len(one.crowd)]
    if not on_all:
        return None
    whole = _curve(_table(on_all, _usual_length(on_all)))
    halved = [one for one in curves if len(one.eyes_on_half) and len(one.crowd_on_half)]
    if not halved:
        return Growth(whole, None, None, [])
    viewers = _usual_length([one.crowd_on_half for one in halved])
    halved = [one for one in halved if len(one.crowd_on_half) >= viewers]
    observers = _usual_length([one.eyes_on_half for one in halved])
    halved = [one for one in halved if len(one.eyes_on_half) >= observers]
    crowd = _table([one.crowd_on_half for one in halved], viewers)
    eyes = _table([one.eyes_on_half for one in halved], observers)
    # The largest crowd that some number of the observers still matches says most.
    matched = np.flatnonzero(crowd.mean(axis=0) <= eyes.mean(axis=0).max())[-1:].tolist()
    quoted = sorted({*(n for n in range(viewers) if SIZES[n] in _QUOTED_SIZES), *matched, viewers - 1})
    worth = [_worth(int(SIZES[n]), crowd[:, n], eyes) for n in quoted] if observers > 1 else []
    return Growth(whole, _curve(crowd), _curve(eyes), worth)


def _worth(viewers: int, crowd: NDArray, eyes: NDArray) -> Worth:
    """How many observers reach the crowd's CC. The interval is a bootstrap over the clips."""
    sizes = SIZES[: eyes.shape[1]]

    def matching(clips: NDArray) -> float:
        rising = np.maximum.accumulate(eyes[clips].mean(axis=0))
        return float(np.interp(crowd[clips].mean(), rising, sizes, left=0, right=math.inf))

    def bounded(count: float) -> Eyes:
        if count < 1:
            return Eyes(1, "under")
        return Eyes(float(sizes[-1]), "over") if count > sizes[-1] else Eyes(round(count, 1), "")

    found = bounded(matching(np.arange(len(crowd))))
    if len(crowd) < LEAST_CLIPS:
        return Worth(viewers, found, None, None)
    resamples = np.random.default_rng(0).integers(len(crowd), size=(_RESAMPLES, len(crowd)))
    low, high = np.quantile(list(map(matching, resamples)), [0.025, 0.975], method="nearest").tolist()
    return Worth(viewers, found, bounded(low), bounded(high))


def tuning(
    main: Comparison, clips: Sequence[Measured], candidates: Candidates, current: Settings
) -> Tuning | None:
    cc = np.array([clip.settings for clip in clips if clip.settings is not None])
    if len(cc) < LEAST_CLIPS or not main.beats_floor:
        return None
    shifts, sigmas, trims = candidates.shifts_ms, candidates.sigmas, candidates.trims_ms
    if main.best_shift_ms is None:  # the data says nothing of the shift, so it stays
        cc, shifts = cc[:, [shifts.index(current.shift_ms)]], (current.shift_ms,)
    now = cc[:, shifts.index(current.shift_ms), sigmas.index(current.sigma), trims.index(current.trim_ms)]
    shift, sigma, trim = choose(cc.mean(axis=0))

    def profile(values: Sequence[float], table: NDArray) -> list[tuple[float, Estimate]]:
        return [(value, estimate(column)) for value, column in zip(values, table.T, strict=True)]

    profiles = {
        "shift_ms": profile(shifts, cc[:, :, sigma, trim]),
        "trim_ms": profile(trims, cc[:, shift, sigma, :]),
        "sigma": profile(sigmas, cc[:, shift, :, trim]),
    }
    if len(shifts) == 1:
        del profiles["shift_ms"]
    best, fair = Settings(shifts[shift], trims[trim], sigmas[sigma]), held_out(cc)
    return Tuning(len(cc), best, estimate(now), estimate(fair), estimate(fair - now), profiles)


def reliability(clips: Sequence[Repeat]) -> Reliability | None:
    if not clips:
        return None
    curves = [one.curve for one in clips]
    whole = [spearman_brown(max(one.curve[-1], 0), one.views / SIZES[len(one.curve) - 1]) for one in clips]
    known = [one for one in clips if np.isfinite(one.chance)]
    gains = np.array([one.curve[-1] - max(one.chance, 0) for one in known])
    return Reliability(
        halves=_curve(_table(curves, _usual_length(curves))),
        views=round(float(np.mean([one.views for one in clips])), 1),
        whole=estimate(whole, (0, 1)),
        chance=estimate([one.chance for one in known]) if known else None,
        at_chance=bool(known) and not _is_clear(gains, _OVER_CHANCE),
    )
