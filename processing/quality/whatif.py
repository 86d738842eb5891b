"""What other thresholds would do, from stored scores. Nothing is written."""

from collections import Counter
from copy import copy
from dataclasses import dataclass
from typing import Any

from collector.models import Study
from processing.models import Verdict
from processing.quality import judging, scoring


@dataclass(frozen=True)
class Preview:
    moves: dict[tuple[str, str], int]  # sessions, by their status now and then
    decided: int  # sessions whose verdict would change, but which a person's decision holds in place
    dropped_views: int  # the change in the number of views that have a flaw

    @property
    def moved(self) -> int:
        return sum(self.moves.values())


def preview(study: Study, **settings: Any) -> Preview:
    changed = copy(study)
    for name, value in settings.items():
        setattr(changed, name, value)
    verdicts = Verdict.objects.filter(session__study=study)
    stored = list(verdicts.values_list("pk", "status", "session__decision__use", "scores"))
    scores = {pk: own for pk, _, _, own in stored}
    if any(getattr(changed, name) != getattr(study, name) for name in scoring.VIEW_SETTINGS):
        flawed = scoring.flaws(changed)
        scores = {pk: own | flawed[pk] for pk, own in scores.items()}
    new = judging.judgements(changed, scores, judging.study_norms(changed, scores))
    moving = [(status, new[pk].status, use) for pk, status, use, _ in stored if status != new[pk].status]
    moves = Counter((now, then) for now, then, use in moving if use is None)
    dropped = sum(scores[pk]["dropped_views"] - own["dropped_views"] for pk, _, _, own in stored)
    return Preview(dict(moves), len(moving) - moves.total(), dropped)
