"""How many sessions and views were used, and why the others were not. Nothing here names a person."""

from collections import Counter
from typing import Any

from django.db.models import Count

from collector.models import Session, Study
from processing.core.quality_reasons import FLAWS, REASONS
from processing.models import ViewScore
from processing.models.quality import Status, with_status


def census(study: Study) -> dict[str, Any]:
    ended = study.sessions.exclude(kind=Session.Kind.PREVIEW).exclude(state=Session.State.OPEN)
    statuses, reasons = Counter(dict.fromkeys(Status.values, 0)), Counter[str]()
    columns = ("effective_status", "state", "decision__use", "verdict__codes")
    for status, state, decided, codes in with_status(ended).values_list(*columns):
        statuses[status] += 1
        if status == Status.EXCLUDED:
            reasons.update(_reasons(state, decided, codes or []))
    kept = with_status(ended).exclude(effective_status=Status.EXCLUDED).values("pk")
    dropped = ViewScore.objects.filter(view__session__in=kept, view__clip__role="main", view__counts=False)
    flaws = dropped.exclude(flaw="").values_list("flaw").annotate(Count("pk"))
    return {
        "sessions": dict(statuses),
        "excluded_sessions": dict(reasons),
        "dropped_views": {FLAWS[flaw].capitalize(): count for flaw, count in flaws},
    }


def _reasons(state: str, decided: bool | None, codes: list[str]) -> list[str]:
    if decided is False:
        return ["Excluded by the researchers"]
    if state == Session.State.SCREENED_OUT:
        return ["Screened out"]
    return [REASONS[code] for code in codes or ["abandoned"]]
