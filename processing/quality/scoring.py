"""Step 3: set each view against chance, and gather each session's scores.

Chance comes from the other clips, so this step covers the whole study. It reads one row per clip.
"""

from collections import defaultdict
from typing import Any

import numpy as np
from django.db.models import Avg, Case, Count, F, Q, QuerySet, Value, When
from numpy.typing import NDArray

from collector.models import Session, Study, View
from processing.core.quality.clip import NO_SESSION
from processing.core.quality.gains import GAINS, Chance, view_gains
from processing.core.quality.scores import study_scores
from processing.models import ViewScore
from processing.quality import comparing, rows

VIEW_SETTINGS = ("min_movement_rate", "max_outside", "max_dropped_frames", "max_interruptions")


def flaw(study: Study) -> Case:
    """Why a ViewScore's view is dropped under the study's settings."""
    return Case(
        When(copy_of__isnull=False, then=Value("copied")),
        When(Q(reloaded=True) | Q(pauses__gt=study.max_interruptions), then=Value("interrupted")),
        When(dropped__gt=study.max_dropped_frames, then=Value("dropped")),
        When(movement__lt=study.min_movement_rate, then=Value("still")),
        When(outside__gt=study.max_outside, then=Value("outside")),
        default=Value(""),
    )


def _judged_views(study: Study) -> QuerySet[ViewScore]:
    # Reached through sessions, the rows come in the order in which they are stored, which is far quicker.
    withdrawn = study.clips.filter(withdrawn=True)
    return ViewScore.objects.filter(session__study=study).exclude(clip__in=withdrawn)


def flaws(study: Study) -> defaultdict[int, dict[str, int]]:
    """For each session, how many of its views are flawed under the study's settings."""
    counts: defaultdict[int, dict[str, int]] = defaultdict(lambda: {"dropped_views": 0, "inactive_views": 0})
    flawed = _judged_views(study).annotate(now=flaw(study)).exclude(now="")
    for session, found in flawed.values_list("session_id", "now"):
        counts[session]["dropped_views"] += 1
        counts[session]["inactive_views"] += found in ("still", "outside")
    return counts


def _tallies(study: Study) -> dict[int, dict[str, Any]]:
    """For each session with views: how many it has, its pace and its answers."""
    by_session = _judged_views(study).values("session_id")
    found = by_session.annotate(views=Count("pk"), copied_views=Count("copy_of"), pace=Avg("movement"))
    tallied: dict[int, dict[str, Any]] = {row["session_id"]: dict(row) for row in found}
    for tally in tallied.values():
        del tally["session_id"]
        tally |= {"questions": 0, "wrong_answers": 0}
        if (pace := tally.pop("pace")) is not None:
            tally["movement"] = round(pace, 1)
    for view in View.objects.filter(clip__study=study, clip__withdrawn=False).answered():
        if view.session_id in tallied and view.is_right is not None:
            tallied[view.session_id]["questions"] += 1
            tallied[view.session_id]["wrong_answers"] += 0 if view.is_right else 1
    return tallied


def score_sessions(study: Study, ended: list[tuple[int, str, Any]]) -> dict[int, dict[str, Any]]:
    """The scores of these sessions, given as id, state and checks. Also updates views' scores and flaws."""
    chance = Chance.of(comparing.compared_clips(study))
    by_clip = (view_gains(clip, chance) for clip in comparing.compared_clips(study))
    gains = np.concatenate([np.zeros(0, GAINS), *by_clip])
    _store_views(study, gains)
    tallied, flawed = _tallies(study), flaws(study)
    finished = [pk for pk, state, _ in ended if state == Session.State.FINISHED]
    compared = study_scores(gains, finished)
    names = ("views", "copied_views", "questions", "wrong_answers")
    scores = {}
    for pk, state, checks in ended:
        heard = checks.get("sound_halfway")
        scores[pk] = {
            **tallied.get(pk, dict.fromkeys(names, 0)),
            **flawed[pk],
            **compared.get(pk, {"compared_views": 0}),
            "abandoned": state == Session.State.ABANDONED,
            "sound_failed": bool(heard) and not any(heard),
        }
    return scores


def _store_views(study: Study, gains: NDArray) -> None:
    """Writes only what has changed."""
    scores = ViewScore.objects.filter(clip__study=study)
    gain, typical = gains["gain"], gains["typical"]
    columns = {name: (gain[name].astype(float) / typical[name]).round(2) for name in ("agreement", "truth")}
    columns["copy_of"] = np.where(gains["copy_of"] == NO_SESSION, np.nan, gains["copy_of"])
    stored = np.array(list(scores.values_list("pk", *columns)), float).reshape(-1, 1 + len(columns))
    ids = stored[:, 0].astype(int)
    _, here, there = np.intersect1d(gains["view"], ids, return_indices=True)
    for (name, values), old in zip(columns.items(), stored[:, 1:].T, strict=True):
        new = np.full(len(ids), np.nan)
        new[there] = values[here]
        changed = ~np.isclose(new, old, rtol=0, equal_nan=True)
        cells = [None if np.isnan(value) else value for value in new[changed].tolist()]
        rows.assign(study, ViewScore.objects.all(), name, zip(ids[changed].tolist(), cells, strict=True))
    moved = scores.annotate(now=flaw(study)).exclude(flaw=F("now"))
    rows.assign(study, ViewScore.objects.all(), "flaw", moved.values_list("pk", "now"))
