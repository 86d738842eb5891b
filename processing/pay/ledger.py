"""Who is due what, and the record of each file that was issued."""

import re
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F

from collector import assignment
from collector.models import Session, Study
from collector.models.session import digest
from processing.core.errors import InputError
from processing.models import Payment, Payout
from processing.models.quality import Status, with_status

Kind, Purpose = Payout.Kind, Payment.Purpose
Row = Any  # a named tuple from `sessions`
# Prolific's files have no quoting, and an id comes from the browser: any other id could add a line.
_PLAIN_ID = re.compile(r"[A-Za-z0-9]+")
_PURPOSES: dict[str, str] = {Kind.SCREENING: Purpose.SCREENING, Kind.REWARD: Purpose.REWARD}


def payee(study: Study, worker: str) -> str:
    return digest(f"{study.key} {worker.casefold()}")


def purpose_of(kind: str) -> str:
    return _PURPOSES.get(kind, Purpose.WORK)


def sessions(study: Study) -> list[Row]:
    """What pay needs to know of each of the crowd's sessions, oldest first."""
    crowd = with_status(study.sessions.filter(kind=Session.Kind.CROWD))
    columns = ("worker", "state", "prolific", "submission_id", "code", "effective_status", "effective_pay")
    rows = crowd.annotate(worker=F("participant__worker_id"), ordered=F("decision__pay")).order_by("pk")
    return list(rows.values_list("pk", "ordered", *columns, named=True))


@dataclass
class Dues:
    by_kind: dict[str, list[Row]] = field(default_factory=lambda: {kind: [] for kind in Kind.values})
    waiting: int = 0  # finished, and not judged yet
    withheld: int = 0  # finished, and judged or decided not to be paid
    repeated: int = 0  # of people who have had all that the study allows, before an erasure


def dues(study: Study) -> Dues:
    """The sessions that each kind of file would hold now."""
    issued = Payment.objects.filter(payout__study=study)
    payments = list(issued.values_list("session", "purpose", "payee", "payout__kind"))
    paid = {(session, purpose): kind for session, purpose, _, kind in payments}
    # An erased person can come back as a stranger. What they had before counts against their limit.
    before = Counter((who, purpose) for session, purpose, who, _ in payments if session is None)
    had = Counter((who, purpose) for _, purpose, who, _ in payments)
    rows = sessions(study)
    approved = {_submission(row) for row in rows if paid.get((row.pk, Purpose.WORK)) == Kind.APPROVAL}
    result = Dues()
    settled = {session for session, _ in paid}
    for row in rows:
        if row.state == Session.State.SCREENED_OUT and row.pk in settled:
            continue
        if row.state == Session.State.FINISHED and (row.pk, Purpose.WORK) not in paid:
            result.waiting += row.effective_pay is None
            result.withheld += row.effective_pay is False
        for kind in _earned(row, approved):
            purpose = purpose_of(kind)
            if (row.pk, purpose) in paid:
                continue
            key = (payee(study, row.worker), purpose)
            if kind == Kind.SCREENING and had[key]:
                continue
            if before[key] and had[key] >= study.sessions_per_worker:
                result.repeated += purpose == Purpose.WORK
                continue
            had[key] += 1
            result.by_kind[kind].append(row)
            if kind == Kind.APPROVAL:
                approved.add(_submission(row))
    finishers = {row.worker.casefold() for row in rows if row.state == Session.State.FINISHED}
    screened = result.by_kind[Kind.SCREENING]
    screened[:] = [row for row in screened if row.worker.casefold() not in finishers]
    return result


def _submission(row: Row) -> tuple[str, str]:
    return row.worker.casefold(), row.submission_id


def _earned(row: Row, approved: set[tuple[str, str]]) -> list[str]:
    on_prolific = row.prolific and _PLAIN_ID.fullmatch(row.worker)
    if row.state == Session.State.SCREENED_OUT and row.ordered is None:
        return [Kind.SCREENING] if on_prolific else []
    finished = row.state == Session.State.FINISHED
    # Unfinished work is paid only on a person's word.
    if row.state == Session.State.OPEN or not (row.effective_pay if finished else row.ordered):
        return []
    if not on_prolific:
        return [Kind.CODES]
    # A submission is approved once, so further sessions under it can only be paid as bonuses.
    work = Kind.APPROVAL if finished and _submission(row) not in approved else Kind.EXTRA
    return [work, Kind.REWARD] if finished and row.effective_status == Status.USABLE else [work]


@transaction.atomic
def issue(study: Study, kind: str, amount: Decimal, by: User) -> Payout:
    """Record a file for all who are due. Under the study's lock, a second call finds nobody left."""
    assignment.lock(study.pk)
    rows = dues(study).by_kind[kind]
    if not rows:
        raise InputError("Nobody is due. Files that were issued before are listed below.")
    payout = Payout.objects.create(study=study, kind=kind, amount=amount, currency=study.currency, by=by)
    Payment.objects.bulk_create(
        Payment(payout=payout, session_id=row.pk, purpose=purpose_of(kind), payee=payee(study, row.worker))
        for row in rows
    )
    return payout
