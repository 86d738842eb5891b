"""Step 4: each session's verdict, from its scores."""

from collections.abc import Mapping
from dataclasses import asdict

from collector.models import Session, Study
from processing.core.quality.scores import Scores
from processing.core.quality.verdict import judge
from processing.models import Verdict
from processing.quality import rows
from salitrace.support.batches import batches


def store_verdicts(study: Study, scores: Mapping[int, Scores]) -> None:
    """Writes only those that have changed."""
    new = {}
    for pk, own in scores.items():
        judgement = judge(own, study.min_agreement, study.max_wrong_answers)
        state = Session.State.ABANDONED if own["abandoned"] else Session.State.FINISHED
        new[pk] = {"session_id": pk, "session_state": state, "scores": own, **asdict(judgement)}
    stored = Verdict.objects.filter(session__study=study)
    old = {verdict["session_id"]: verdict for verdict in stored.values()}
    rows.store(study, [Verdict(**verdict) for pk, verdict in new.items() if old.get(pk) != verdict])
    for ids in batches(old.keys() - new.keys()):  # they were abandoned, and are open again
        stored.filter(pk__in=ids).delete()
