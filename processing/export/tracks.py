"""A study's raw tracks as a table, under pseudonyms."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from collector import tracks
from collector.models import Clip, Session, Study, View
from processing.core.fixations import Track
from processing.export.observers import eye_tracking, observer_labels
from processing.quality.subgroups import subgroup_sessions
from processing.tables.track_table import DECIMALS, HEADER
from salitrace.errors import InputError
from salitrace.support.batches import batches
from salitrace.support.parallel import ordered_map
from salitrace.support.reporting import Progress, no_progress
from salitrace.support.write import csv_lines, replacing

_BATCH = 40


@dataclass
class Summary:
    views: int = 0
    samples: int = 0


class _Recording(NamedTuple):
    label: str
    clip: Clip
    blob: bytes
    flags: tuple[bool, bool, bool]  # gaze, finished and simulated


def session_labels(study: Study, viewers: Sequence[str] = ()) -> dict[int, str]:
    """By session: its participant's pseudonym, with -2, -3 and so on after those of later sessions."""
    # A subgroup has all of a person's sessions or none, so its labels are those of the whole study.
    sessions = subgroup_sessions(study, viewers).order_by("pk")
    seen: Counter[str] = Counter()
    labels = {}
    for pk, pseudonym in sessions.values_list("pk", "participant__pseudonym"):
        seen[pseudonym] += 1
        labels[pk] = pseudonym if seen[pseudonym] == 1 else f"{pseudonym}-{seen[pseudonym]}"
    return labels


def export_tracks(
    study: Study,
    out: Path,
    *,
    counted_only: bool = False,
    viewers: Sequence[str] = (),
    jobs: int = 1,
    progress: Progress = no_progress,
) -> Summary:
    labels = session_labels(study, viewers)
    clips = {clip.pk: clip for clip in study.clips.all()}
    views = View.objects.filter(counts=True) if counted_only else View.objects.all()

    def recordings() -> Iterator[_Recording]:
        for done, (session, label) in enumerate(labels.items(), 1):
            own = views.filter(session=session).order_by("position", "pk")
            for pk, blob, gaze, state in own.values_list("clip", "track", "gaze", "session__state"):
                flags = (gaze, state == Session.State.FINISHED, study.simulated)
                yield _Recording(label, clips[pk], bytes(blob), flags)
            progress(done, len(labels))

    return _write(out, recordings(), jobs)


def export_truth_tracks(
    study: Study, out: Path, *, jobs: int = 1, progress: Progress = no_progress
) -> Summary:
    """The study's eye tracking, in the same form as its sessions' tracks."""
    labels = observer_labels(study)
    if not labels:
        raise InputError(f"Study {study} has no eye-tracking truth. Add it with import_tracks --reference.")
    clips = study.clips.in_bulk()

    def recordings() -> Iterator[_Recording]:
        # In the order of the pseudonyms, since that of the names would give them away.
        for done, name in enumerate(sorted(labels, key=labels.__getitem__), 1):
            own = eye_tracking(study).filter(observer=name).order_by("clip__name")
            for pk, blob in own.values_list("clip", "track"):
                yield _Recording(labels[name], clips[pk], bytes(blob), (True, True, False))
            progress(done, len(labels))

    return _write(out, recordings(), jobs)


def _write(out: Path, recordings: Iterable[_Recording], jobs: int) -> Summary:
    if out.suffix.lower() in (".xlsx", ".xls"):
        raise InputError("Tracks are written as CSV. Give --out a name that ends in .csv.")
    summary = Summary()
    with replacing(out) as file:
        file.writelines(csv_lines([HEADER]))
        for batch, (text, samples) in ordered_map(_table, batches(recordings, _BATCH), jobs):
            file.write(text)
            summary.views += len(batch)
            summary.samples += samples
    return summary


def _table(recordings: list[_Recording]) -> tuple[str, int]:
    """Their lines, and how many those are."""
    decoded = [tracks.decode(recording.blob) for recording in recordings]
    return "".join(map(_lines, recordings, decoded)), sum(map(len, decoded))


def _lines(of: _Recording, track: Track) -> str:
    samples = track * (1, of.clip.source_width, of.clip.source_height) + (of.clip.cut_start_ms, 0, 0)
    # One format call for a whole track is many times quicker than a CSV writer's call for each row.
    numbers = "%.12g,%.12g,%.12g\n" * len(samples) % tuple(samples.round(DECIMALS).ravel().tolist())
    before = next(csv_lines([(of.label, of.clip.name, "")])).removesuffix("\r\n")
    after = next(csv_lines([("", *map(int, of.flags))]))
    return "".join(before + line + after for line in numbers.replace("nan", "").splitlines())
