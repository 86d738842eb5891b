"""A study's raw tracks as a table, under pseudonyms."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from collector import tracks
from collector.models import Clip, Session, Study, View
from processing.core.errors import InputError
from processing.core.fixations import Track
from processing.core.reporting import Progress
from processing.tables.write import csv_lines, replacing
from processing.tracks.format import DECIMALS, HEADER


@dataclass
class Summary:
    views: int = 0
    samples: int = 0


def session_labels(study: Study) -> dict[int, str]:
    """By session: its participant's pseudonym, with -2, -3 and so on after those of later sessions."""
    sessions = study.sessions.exclude(kind=Session.Kind.PREVIEW).order_by("pk")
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
    progress: Progress = lambda done, total: None,
) -> Summary:
    if out.suffix.lower() in (".xlsx", ".xls"):
        raise InputError("Tracks are written as CSV. Give --out a name that ends in .csv.")
    labels, summary = session_labels(study), Summary()
    clips = {clip.pk: clip for clip in study.clips.all()}
    views = View.objects.filter(counts=True) if counted_only else View.objects.all()
    with replacing(out) as file:
        file.writelines(csv_lines([HEADER]))
        for done, (session, label) in enumerate(labels.items(), 1):
            own = views.filter(session=session).order_by("position", "pk")
            for clip, blob, gaze, state in own.values_list("clip", "track", "gaze", "session__state"):
                track = tracks.decode(blob)
                flags = gaze, state == Session.State.FINISHED, study.simulated
                file.write(_lines(label, clips[clip], track, flags))
                summary.views += 1
                summary.samples += len(track)
            progress(done, len(labels))
    return summary


def _lines(label: str, clip: Clip, track: Track, flags: tuple[bool, ...]) -> str:
    samples = track * (1, clip.source_width, clip.source_height) + (clip.cut_start_ms, 0, 0)
    # One format call for a whole track is many times quicker than a CSV writer's call for each row.
    numbers = "%.12g,%.12g,%.12g\n" * len(samples) % tuple(samples.round(DECIMALS).ravel().tolist())
    before = next(csv_lines([(label, clip.name, "")])).removesuffix("\r\n")
    after = next(csv_lines([("", *map(int, flags))]))
    return "".join(before + line + after for line in numbers.replace("nan", "").splitlines())
