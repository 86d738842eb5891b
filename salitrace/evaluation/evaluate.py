"""Scoring a method's predictions against a dataset."""

import importlib
import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from salitrace.datasets.dataset import Dataset
from salitrace.datasets.layouts import Contents
from salitrace.errors import InputError
from salitrace.evaluation import cache, shuffling
from salitrace.evaluation.dataset import DEFAULT_SUBSET, select_truth
from salitrace.evaluation.inspection import Inspection, Pair, fault, inspect
from salitrace.evaluation.result import (
    TEST_PARTS,
    Part,
    Result,
    VideoScores,
    joint_checksum,
    mean_of_videos,
)
from salitrace.evaluation.submission import method_name, open_submission, refuse
from salitrace.evaluation.video import Task, score_video
from salitrace.support.reporting import Progress, no_progress
from salitrace.support.spreading import MAX_THREADS, spread


class _Checksums(NamedTuple):
    truth: str
    prediction: str  # empty with no cache


def evaluate(
    predictions: str | PathLike[str],
    dataset: Dataset | str | PathLike[str],
    subset: str | PathLike[str] = DEFAULT_SUBSET,
    *,
    jobs: int = 1,
    cache_folder: str | PathLike[str] | None = None,
    progress: Progress = no_progress,
) -> Result:
    """Score every clip of a subset, and return what `salitrace evaluate --json` writes.

    Args:
        predictions: A folder or a zip. For each clip it holds a video, or a folder of numbered PNG or JPEG
            frames, under the clip's name or original name.
        dataset: A `Dataset`, or its folder.
        subset: A part of the dataset, or a file of names.
        jobs: Cores to use. Above 8, a script needs the usual `if __name__ == "__main__":` guard.
        cache_folder: Where each video's scores are kept, so that an interrupted run resumes.
        progress: Called with the number of videos scored, and the total.

    Raises:
        InputError: With every fault that was found. There is no score for a part of the subset.
    """
    if jobs < 1:
        raise ValueError(f"jobs must be 1 or more, not {jobs}.")
    source = Path(predictions).expanduser()
    contents = Contents(dataset.path if isinstance(dataset, Dataset) else Path(dataset).expanduser())
    truths = select_truth(contents, str(subset))
    folder = Path(cache_folder).expanduser() if cache_folder else None
    original_names = {name: clip.original_name for name, clip in contents.clips.items()}
    with open_submission(source, original_names) as submission:
        found, faults = submission.pair(truths)
        pairs = [Pair(position, found[name], truths[name]) for position, name in enumerate(found)]
        checksums = _checksums(pairs, faults, jobs, is_cached=folder is not None)
        truth = joint_checksum(sums.truth for sums in checksums.values())
        entries = {
            pair: cache.entry(folder, sums.prediction, truth, pair.position)
            for pair, sums in checksums.items()
            if folder
        }
        scores = _all_scores(list(checksums), faults, entries, jobs, progress)

    videos = {pair.truth.name: scores[pair] for pair in pairs}
    frames = {name: video.frames for name, video in videos.items()}
    return Result(
        method=method_name(source),
        subset=Path(subset).name,
        truth=truth,
        mean=mean_of_videos(videos.values()),
        mean_by_frame=mean_of_videos(videos.values(), list(frames.values())),
        videos={name: video.means for name, video in videos.items()},
        frames=frames,
        parts=_test_parts(contents, {pair.truth.name: sums.truth for pair, sums in checksums.items()}),
    )


def _checksums(pairs: list[Pair], faults: list[str], jobs: int, is_cached: bool) -> dict[Pair, _Checksums]:
    """Of the pairs whose files can be read. The others add to `faults`."""

    def compute(pair: Pair) -> _Checksums | str:
        try:
            truth = cache.checksum(pair.truth.maps, pair.truth.fixations)
            return _Checksums(truth, cache.checksum(*pair.prediction.files) if is_cached else "")
        except (InputError, OSError) as error:
            return fault(error)

    with ThreadPoolExecutor(jobs) as threads:
        outcomes = dict(zip(pairs, threads.map(compute, pairs), strict=True))
    faults += (outcome for outcome in outcomes.values() if isinstance(outcome, str))
    return {pair: outcome for pair, outcome in outcomes.items() if not isinstance(outcome, str)}


def _all_scores(
    pairs: list[Pair], faults: list[str], entries: dict[Pair, Path], jobs: int, progress: Progress
) -> dict[Pair, VideoScores]:
    """From the cache's `entries`, or else computed. With any fault, earlier ones too, nothing is decoded."""
    scores = {pair: kept for pair, entry in entries.items() if (kept := cache.recall(entry))}
    waiting = [pair for pair in pairs if pair not in scores]
    # Videos that are scored already are read too, since shuffled AUC needs their fixations.
    inspections = _inspections(pairs, faults, jobs) if waiting else {}
    refuse(faults)
    tasks = _tasks(waiting, inspections, jobs)
    if jobs > MAX_THREADS:
        # Now, since importing it changes sys.path for a moment, and a process that is started then dies.
        importlib.import_module("cv2")
    for task, outcome in spread(score_video, tasks, min(jobs, len(waiting))):
        if isinstance(outcome, str):
            faults.append(outcome)
        else:
            scores[task.pair] = outcome
            if entries:
                cache.remember(entries[task.pair], outcome)
        progress(len(scores) + len(faults), len(pairs))
    refuse(sorted(faults))
    return scores


def _inspections(pairs: list[Pair], faults: list[str], jobs: int) -> dict[Pair, Inspection]:
    """In the order of `pairs`. Those that fail add to `faults`."""
    work = partial(inspect, shuffling.sample_size(len(pairs)))
    outcomes = dict(spread(work, pairs, min(jobs, len(pairs))))
    faults += sorted(outcome for outcome in outcomes.values() if isinstance(outcome, str))
    return {pair: outcome for pair in pairs if not isinstance(outcome := outcomes[pair], str)}


def _tasks(waiting: list[Pair], inspections: dict[Pair, Inspection], jobs: int) -> Iterator[Task]:
    """Longest first."""
    samples = [inspection.sample for inspection in inspections.values()]
    waiting = sorted(waiting, key=lambda pair: -inspections[pair].extent.frames)
    extents = [inspections[pair].extent for pair in waiting]
    threads = _share_cores([extent.frames for extent in extents], jobs)
    for pair, extent, count in zip(waiting, extents, threads, strict=True):
        others = shuffling.other_pixels(samples, pair.position, (extent.height, extent.width))
        yield Task(pair, extent, others, count)


def _share_cores(frames: list[int], jobs: int) -> list[int]:
    """The threads of each video. It is one, but those of the last round share all the cores by length."""
    first = max(len(frames) - (len(frames) % jobs or jobs), 0)
    # The slack keeps videos of nearly one length at one thread each.
    shares = [math.ceil(jobs * count / sum(frames[first:]) - 0.2) for count in frames[first:]]
    return [1] * first + [min(max(share, 1), MAX_THREADS) for share in shares]


def _test_parts(contents: Contents, checksums: dict[str, str]) -> dict[str, Part]:
    parts = {part: sorted(set(contents.parts.get(part, []))) for part in TEST_PARTS}
    return {
        part: Part(truth=joint_checksum(checksums[name] for name in names), videos=names)
        for part, names in parts.items()
        if names and set(names) <= checksums.keys()
    }
