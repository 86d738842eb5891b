"""The verdicts as a table: one row per session that has ended."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from collector.models import Study
from processing.core.quality_reasons import REASONS, SCORES
from processing.models.quality import Status, with_status
from processing.quality import rows
from processing.tables.write import write_csv

HEADER = ["participant", "session", "status", "reasons", "pay", "computed_status", *SCORES]


def _sessions(study: Study) -> list[dict[str, Any]]:
    sessions = with_status(rows.ended(study).filter(verdict__isnull=False)).order_by("pk")
    verdict = (f"verdict__{name}" for name in ("status", "codes", "reasons", "scores"))
    own = (
        "pk",
        "participant__worker_id",
        "effective_status",
        "effective_pay",
        "decision__use",
        "decision__why",
    )
    return [dict(session) for session in sessions.values(*own, *verdict)]


def write_report(study: Study, path: Path) -> None:
    write_csv(path, HEADER, map(_row, _sessions(study)))


def _row(session: dict[str, Any]) -> list[Any]:
    reasons = session["verdict__reasons"]
    if session["decision__use"] is not None:
        reasons = [*reasons, f"Decided by an admin: {session['decision__why'] or 'no reason given.'}"]
    return [
        session["participant__worker_id"],
        session["pk"],
        session["effective_status"],
        " ".join(reasons),
        "yes" if session["effective_pay"] else "no",
        session["verdict__status"],
        *(session["verdict__scores"].get(name) for name in SCORES),
    ]


def summary(study: Study) -> Iterator[str]:
    sessions = _sessions(study)
    counts = Counter(session["effective_status"] for session in sessions)
    kind = "Simulated sessions" if study.simulated else "Sessions"
    yield f"{kind}: " + ", ".join(f"{counts[status]} {status}" for status in Status.values) + "."
    labels = Counter(
        label
        for session in sessions
        if session["effective_status"] != Status.USABLE
        for label in [REASONS[code] for code in session["verdict__codes"]] or ["Excluded by an admin"]
    )
    yield from (f"{count:7}  {label}" for label, count in labels.most_common())
    kept = [session for session in sessions if session["effective_status"] != Status.EXCLUDED]
    if dropped := sum(session["verdict__scores"]["dropped_views"] for session in kept):
        yield f"Views dropped from the sessions that are kept: {dropped}."
