import math
from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from processing.core.fixations import first_frame, fixations

SIZE = {"width": 64, "height": 36}


def slow_position(track, t):
    if not track or not track[0][0] <= t <= track[-1][0]:
        return math.nan, math.nan
    t0, x0, y0 = [sample for sample in track if sample[0] <= t][-1]
    t1, x1, y1 = next((sample for sample in track if sample[0] > t), (math.inf, 0, 0))
    if t1 - t0 > 100 or math.isnan(x1):
        return x0, y0
    share = (t - t0) / (t1 - t0)
    return x0 + share * (x1 - x0), y0 + share * (y1 - y0)


def slow_fixations(views, width, height, frames, trim_ms):
    kept = [frame for frame in range(frames) if Fraction(frame * 1000, 30) >= trim_ms]
    found = {frame: [] for frame in kept}
    for track, shift in views:
        for t in range(0, 3000, 10):
            x, y = slow_position(track, t)
            frame = math.floor(Fraction((t - shift) * 30, 1000))
            if frame in found and 0 <= x < 1 and 0 <= y < 1:
                found[frame].append([int(y * height + 1e-9), int(x * width + 1e-9)])
    filled = [frame for frame in kept if found[frame]]
    if not filled:
        return None
    nearest = [min(filled, key=lambda other: abs(other - frame)) for frame in kept]
    return [sorted(found[frame]) for frame in nearest], len(kept) - len(filled)


@st.composite
def tracks(draw):
    share = st.integers(-2000, 12_000).map(lambda n: n / 10_007)
    position = st.tuples(share, share) | st.tuples(share, share) | st.just((math.nan, math.nan))
    gap = st.sampled_from([0, 7.5, 10, 16.67, 40, 100, 101, 350])
    steps = draw(st.lists(st.tuples(gap, position), max_size=25))
    times = draw(st.integers(-50, 400)) + np.cumsum([gap for gap, _ in steps])
    return [(t, *position) for t, (_, position) in zip(times, steps, strict=True)]


@given(
    views=st.lists(st.tuples(tracks(), st.sampled_from([0, 125, 300])), max_size=4),
    frames=st.integers(1, 40),
    trim_ms=st.sampled_from([0, 0, 34, 100, 500]),
)
def test_agrees_with_the_slow_version(views, frames, trim_ms):
    arrays = [(np.array(track).reshape(-1, 3), shift) for track, shift in views]
    found = fixations(arrays, **SIZE, frames=frames, trim_ms=trim_ms)
    result = found and ([points.tolist() for points in found.frames], found.borrowed)
    assert result == slow_fixations(views, **SIZE, frames=frames, trim_ms=trim_ms)


def test_a_jump_shows_earlier_by_the_shift_and_the_trim():
    track = np.array([[0, 0.25, 0.5], [2300, 0.75, 0.25], [4000, 0.75, 0.25]])
    found = fixations([(track, 300)], **SIZE, frames=90, trim_ms=1500)
    assert [points[0].tolist() for points in found.frames] == [[18, 16]] * 15 + [[9, 48]] * 30
    assert [len(points) for points in found.frames[:3]] == [4, 3, 3]


def test_whole_pixels_stay_themselves():
    for column in range(0, 1280, 41):
        track = np.array([[0, column / 1280, 0], [40, column / 1280, 0]])
        found = fixations([(track, 0)], width=1280, height=720, frames=1, trim_ms=0)
        assert found.frames[0][0].tolist() == [0, column]


def test_the_first_frame_starts_at_or_after_the_trim():
    assert [first_frame(ms) for ms in (0, 1, 33, 34, 1500)] == [0, 1, 1, 2, 45]
