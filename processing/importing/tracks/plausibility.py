"""Signs that a table is in other units than it should be. Such a table would import, and be wrong."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from collector.models import Clip
from collector.tracks import TICKS_PER_MS
from processing.core.fixations import Track, inside
from processing.importing.tracks.layout import Layout
from processing.importing.tracks.options import FRAMES, TIME_UNITS, Picture

# No tracker samples faster than 10 kHz.
_SHORTEST_STEP_MS = 0.1
# Slow samples in seconds pass for fast ones in ms, but their tracks cover about a thousandth of the video.
_FAST_STEP_MS, _SLIVER_OF_VIDEO = 5, 0.004
# Microseconds put even a 2 kHz tracker's rows 500 apart, and make a track a thousand videos long.
_SLOW_STEP_MS, _MANY_VIDEOS = 400, 100
_SHORTEST_FIXATION_MS = 30  # eyes rest for longer, and hardly ever for this many seconds
_LONGEST_MEAN_FIXATION_MS = 3000  # ten times the usual
# Frame numbers pass for a 1 kHz tracker's milliseconds, but cover at most this share of the video.
_FRAMES_OF_VIDEO = 0.125
_PAUSE_MS = 1000  # between a tracker's rows: the video was left, and shown again
_FAR_APART = 0.1  # in shares of the picture, x and y added: more than a tracker's noise
_LARGEST_FRACTION = 1.5  # gaze strays a little off the picture
_SAME_SHAPE = 0.02  # the difference in aspect ratio that rounding a size can make
# The shares of a table's tracks or rows that are too many to be chance.
_MOST_APART, _MOST_DOUBLED, _MOST_FRACTIONS, _MOST_OUTSIDE = 0.5, 0.25, 0.9, 0.75


def overlaps(track: Track, clip: Clip) -> bool:
    times, _, _ = track.T
    return bool(times[-1] >= 0 and times[0] < clip.duration_ms)


@dataclass
class Tally:
    """Counts over all of a table's views."""

    layout: Layout
    views: int = 0
    apart: int = 0  # views wholly before or after their clip
    rows: int = 0
    seen: int = 0  # rows with a position
    outside: int = 0
    fractions: int = 0  # rows whose position, as the table gives it, is near 0..1
    doubled: int = 0  # rows at the time of the row before, and far from it
    span_ms: float = 0  # the sum over views
    longest: float = 0  # the longest view, in lengths of its source up to the clip's end
    longest_fixation_ms: float = 0
    fixations_ms: float = 0  # their sum
    resumed: int = 0  # views of a tracker that go on after a pause
    reshaped: bool = False  # the given picture has another shape than some source

    def add(self, rows: NDArray, samples: Track, clip: Clip) -> None:
        """Count one view: its `rows` (n,) of `spill.ROW`, and the same as a track (n, 3)."""
        left, top, width, height = self.layout.picture or Picture(0, 0, clip.source_width, clip.source_height)
        times, x, y = samples.T
        span_ms = times[-1] - times[0]
        jumps = np.abs(np.diff(x)) + np.abs(np.diff(y))
        positions = np.column_stack([x, y])[~np.isnan(x)]
        self.views += 1
        self.rows += len(samples)
        self.seen += len(positions)
        self.outside += int(np.sum(~inside(positions)))
        as_given = positions * (width, height) + (left, top)
        self.fractions += int(np.sum(np.maximum(*np.abs(as_given).T) <= _LARGEST_FRACTION))
        self.doubled += int(np.sum((np.diff(times) == 0) & (jumps > _FAR_APART)))
        self.span_ms += span_ms
        self.longest = max(self.longest, span_ms / (clip.cut_start_ms + clip.duration_ms))
        self.longest_fixation_ms = max(self.longest_fixation_ms, rows["duration"].max() / TICKS_PER_MS)
        self.fixations_ms += rows["duration"].sum() / TICKS_PER_MS
        if self.layout.format.own_clock and (np.diff(times) > _PAUSE_MS).any():
            self.resumed += 1
        stretch = (width / height) / (clip.source_width / clip.source_height)
        self.reshaped |= width > 1 and abs(stretch - 1) > _SAME_SHAPE

    def fault(self) -> str | None:
        label = self.layout.label
        time = f"column {label('t_ms')}"
        faults = [
            (time, self._unit_fault()),
            (f"column {label('duration_ms')}", self._duration_fault()),
            (time, self._clock_fault()),
            (f"columns {label('x')} and {label('y')}", self._position_fault()),
        ]
        return next((f"{where}: {fault}" for where, fault in faults if fault), None)

    def _unit_fault(self) -> str | None:
        layout, options = self.layout, self.layout.options
        step = self.span_ms / max(self.rows - self.views, 1)
        sliver = step <= _FAST_STEP_MS and self.longest < _SLIVER_OF_VIDEO
        too_fast = step > 0 and (step < _SHORTEST_STEP_MS or sliver)
        too_slow = step > _SLOW_STEP_MS and self.longest > _MANY_VIDEOS
        if layout.time_unit != "ms" and (too_fast or too_slow):
            return (
                f"read as {TIME_UNITS[layout.time_unit]}, the rows are {step:.3g} ms apart, which cannot be. "
                f"For another unit, {options.words.any_time_unit}"
            )
        if too_fast:
            return (
                f"the times look like seconds, with rows {step:.3g} apart. If so, {options.ask_for_unit('s')}"
            )
        if too_slow:
            advice = options.ask_for_unit("us")
            return f"the times look like microseconds, with rows {step:,.0f} apart. If so, {advice}"
        if not layout.time_unit_stated and 0 < step <= 1 and self.longest <= _FRAMES_OF_VIDEO:
            return (
                f"the times look like frame numbers. If so, {options.ask_for_unit(FRAMES)}. "
                f"If not, {options.ask_for_unit('ms')}"
            )
        return None

    def _duration_fault(self) -> str | None:
        advice = "End the heading with the unit, as in duration_ms or duration (s)"
        unit, mean_ms = self.layout.duration_unit, self.fixations_ms / self.rows
        if unit == "ms" and 0 < self.longest_fixation_ms < _SHORTEST_FIXATION_MS:
            return (
                f"the durations look like seconds, the longest being {self.longest_fixation_ms:g}. {advice}"
            )
        if unit != "ms" and mean_ms and not _SHORTEST_FIXATION_MS <= mean_ms <= _LONGEST_MEAN_FIXATION_MS:
            return f"read as {TIME_UNITS[unit]}, fixations last {mean_ms:,.6g} ms on average. {advice}"
        return None

    def _clock_fault(self) -> str | None:
        if self.apart >= _MOST_APART * self.views:
            return (
                f"{self.apart:,} of {self.views:,} tracks miss their clip's time. Times count from the start "
                f"of each source video. If the clock started earlier, {self.layout.options.words.first_row}"
            )
        if self.doubled > _MOST_DOUBLED * self.rows:
            if self.layout.is_one_person:
                return (
                    "one person is in two places at once, and the header lacks participant. "
                    f"If the file holds several, {self.layout.options.words.columns}"
                )
            return (
                "participants are in two places at once. If they watched a video twice, "
                "give each viewing its own participant name"
            )
        return None

    def _position_fault(self) -> str | None:
        picture, words = self.layout.picture, self.layout.options.words
        if not self.seen:
            return "no row has a position"
        given_as_fractions = picture is not None and max(picture.width, picture.height) <= 2
        if self.fractions > _MOST_FRACTIONS * self.seen and not given_as_fractions:
            return (
                "the positions look like fractions of the picture, not like pixels. "
                f"If they run from 0 to 1 from the top left, {words.fractions}"
            )
        if self.outside > _MOST_OUTSIDE * self.seen and not self.layout.options.picture:
            return (
                f"{self.outside / self.seen:.0%} of the positions lie outside the source's picture. "
                f"If they were measured in another, {words.picture}"
            )
        return None
