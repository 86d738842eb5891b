"""A person's word on whether to use a session, and whether to pay for it."""

from collections.abc import Iterable
from itertools import groupby

from django.contrib.auth.models import User
from django.db import transaction

from collector.models import Session, Study
from processing.models import Decision
from processing.quality import rows
from processing.quality.places import recount_sessions


@transaction.atomic
def decide(
    sessions: Iterable[Session], *, use: bool | None, pay: bool | None, by: User | None, why: str
) -> None:
    """Replace the decision on these sessions, with effect at once. None leaves a question to the verdict.

    To keep a session does not bring back those of its views that have a flaw.
    """
    pairs = sorted({(session.study_id, session.pk) for session in sessions})
    for study_id, group in groupby(pairs, key=lambda pair: pair[0]):
        study, ids = Study.objects.get(pk=study_id), [pk for _, pk in group]
        rows.store(study, [Decision(session_id=pk, use=use, pay=pay, by=by, why=why) for pk in ids])
        recount_sessions(study, ids)
