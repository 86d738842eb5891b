"""Histograms as rectangles in a box of 100 by 100, which the templates draw as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Bar:
    x: float
    width: float
    height: float
    label: str

    @property
    def y(self) -> float:
        return 100 - self.height


@dataclass(frozen=True)
class Histogram:
    bars: list[Bar]
    low: float
    high: float
    tallest: int
    mark: float | None  # where a line is drawn


def _bars(counts: Sequence[int], labels: Sequence[str]) -> list[Bar]:
    width, tallest = 100 / len(counts), max(counts)
    return [
        Bar(round((index + 0.08) * width, 2), round(0.84 * width, 2), max(round(96 * n / tallest), 2), label)
        for index, (n, label) in enumerate(zip(counts, labels, strict=True))
        if n
    ]


def views_histogram(views: Sequence[int], target: int, most_bars: int = 40) -> Histogram:
    """Clips by their number of views. Each bar spans the same number of whole values."""
    top = max([*views, target])
    span = top // most_bars + 1
    counts = np.bincount(np.array(views, int) // span, minlength=top // span + 2).tolist()
    starts = range(0, len(counts) * span, span)
    names = [f"{start}–{start + span - 1}" if span > 1 else str(start) for start in starts]
    labels = [f"{name} views: {n:,} of the clips" for name, n in zip(names, counts, strict=True)]
    mark = round(100 * (target + 0.5) / (len(counts) * span), 2)
    return Histogram(_bars(counts, labels), 0, len(counts) * span - 1, max(counts), mark)


def score_histogram(crowd: Sequence[float], own: float) -> Histogram:
    counts, edges = np.histogram(crowd, 28, (min([*crowd, own]), max([*crowd, own])))
    labels = [f"from {edge:.2f}: {n:,} of the sessions" for edge, n in zip(edges, counts, strict=False)]
    low, high = float(edges[0]), float(edges[-1])
    mark = round(1 + 98 * (own - low) / (high - low), 2)
    return Histogram(_bars(counts.tolist(), labels), low, high, int(counts.max()), mark)
