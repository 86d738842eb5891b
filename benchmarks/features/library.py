"""The library's entry points, on the study's export and on a release in its zips."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import salitrace
from benchmarks.common import scratch
from benchmarks.features.measuring import once, repeatedly
from benchmarks.features.population import LONG_CLIP
from benchmarks.features.table import Kind, Table
from salitrace import metrics

SIZE, WINDOW = (384, 224), 16


def _take(table: Table, name: str, call: Callable[[], object], how: Callable = repeatedly) -> None:
    """The first word of the row's name is what it covers."""
    with table.attempt(name):
        table.add(how(Kind.LIBRARY, name, call))
        table.reached.add(f"salitrace.{name.split()[0].rstrip(',')}")


def _read(table: Table, dataset: salitrace.Dataset) -> None:
    take, clip = partial(_take, table), dataset[LONG_CLIP]
    for method in (clip.frames, clip.maps, clip.fixations, clip.fixation_maps):
        take(f"Clip {method.__name__}, {WINDOW} frames", partial(method, 100, 100 + WINDOW, size=SIZE))
    take("Windows, of the training part", lambda: dataset.windows("train", WINDOW, size=SIZE))
    windows = salitrace.Windows([clip], WINDOW, size=SIZE)
    take("Windows, reading one", lambda: windows[100])


def _score_a_frame(table: Table, clip: salitrace.Clip) -> None:
    truth, prediction = clip.maps(100, 120, 10, size=SIZE)
    points, others = clip.fixations(100, 120, 10, size=SIZE)
    rates = np.linspace(0, 1, len(points))
    arguments: dict[Callable, tuple] = {
        metrics.cc: (prediction, truth),
        metrics.sim: (prediction, truth),
        metrics.kl: (prediction, truth),
        metrics.nss: (prediction, points),
        metrics.auc_judd: (prediction, points),
        metrics.auc_judd_ntire: (prediction, points),
        metrics.sauc: (prediction, points, others),
        metrics.stretched: (prediction,),
        metrics.roc_area: (rates, rates),
    }
    for metric, given in arguments.items():
        _take(table, f"metrics.{metric.__name__}", partial(metric, *given))


def measure(table: Table, export: Path, release: Path) -> None:
    take, dataset = partial(_take, table), salitrace.Dataset(export)
    clip, part = dataset[LONG_CLIP], "public_test"
    take("Dataset, of a folder", lambda: salitrace.Dataset(export))
    take("Dataset, of zips", lambda: salitrace.Dataset(release))
    _read(table, dataset)
    _score_a_frame(table, clip)
    take("write_prediction", lambda: salitrace.write_prediction(scratch(), clip, clip.iter_maps()), once)
    take("overlay_stills", lambda: salitrace.overlay_stills(clip, scratch(), [0, 100]), once)
    take("overlay_video", lambda: salitrace.overlay_video(clip, scratch()), once)
    take("export_frames, one part", lambda: salitrace.export_frames(dataset, scratch(), [part]), once)
    take("evaluate, one part", lambda: salitrace.evaluate(export / "SampleSubmission", dataset, part), once)
