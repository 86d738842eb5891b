"""A person's word on a session's pay. It is refused where the ledger could not honour it."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction

from collector.locks import lock_study
from collector.models import Study
from processing.models import Decision, Payment
from processing.pay import ledger
from processing.pay.facts import Paid
from processing.pay.rules import PAID_BY_PROLIFIC, by_session, pay_states
from processing.pay.states import PayState, SessionPay, Submission
from processing.quality.decisions import Seen, record, refuse


@transaction.atomic
def decide_pay(
    study: Study,
    session_ids: Collection[int],
    pay: bool | None,
    *,
    by: User | None,
    why: str = "",
    seen: Seen = None,
) -> None:
    """Pay all of these sessions or withhold their pay, or change nothing. None leaves it to the filter."""
    made = record(study, session_ids, Decision.Question.PAY, pay, by=by, why=why, seen=seen)
    states = by_session(pay_states(study, {decision.session.participant_id for decision in made}))
    faults = [(decision, _obstacle(states.get(decision.session_id), pay)) for decision in made]
    refuse([f"{decision.session.participant}: {fault}" for decision, fault in faults if fault])


def _obstacle(result: SessionPay | None, pay: bool | None) -> str:
    if result is None:
        return "an imported session is not paid here."
    if result.paid:
        return f"the session is in {_to_undo(result.paid)}"
    if pay is False and (bonus := result.payment_for(Payment.Purpose.REWARD)):
        return f"the session's bonus is in {_to_undo(bonus)}"
    if pay and result.state != PayState.DUE:
        return result.reason
    return ""


def _to_undo(payment: Paid) -> str:
    return (
        f"{payment.where}, through Prolific's API."
        if payment.transfer
        else f"{payment.where}. Void that first."
    )


@transaction.atomic
def mark_returned(study: Study, session_ids: Collection[int], *, by: User | None) -> None:
    """Note that these sessions' submissions are now returned, rejected or screened out on Prolific."""
    lock_study(study.pk)
    submissions = _submissions_of(study, session_ids)
    changed = [one for one in submissions if not (one.to_return or one.returned)]
    faults = [
        f"{one.person.worker_id} is no longer to be returned. {one.label}. {one.reason}" for one in changed
    ]
    refuse(faults, "The page was out of date, so nothing was noted.")
    polled = [one.person.worker_id for one in submissions if one.to_return and one.listed]
    refuse(
        [f"Prolific still has {who}'s submission open." for who in polled],
        "Nothing was noted: a submission leaves this list by itself once Prolific has settled it.",
    )
    _note_as_returned(study, [one for one in submissions if one.to_return], by)


@transaction.atomic
def mark_unapproved(study: Study, session_ids: Collection[int], *, by: User | None) -> None:
    """Note that these sessions' submissions ended before their file could approve them."""
    lock_study(study.pk)
    submissions = _submissions_of(study, session_ids)
    others = [one for one in submissions if not one.may_be_unapproved]
    refuse(
        [f"{one.person.worker_id} has no approval in a file that can be taken back." for one in others],
        "Nothing was noted.",
    )
    sessions = [pay.session.pk for one in submissions for pay in one.sessions]
    ledger.approvals_in_files(study).filter(session__in=sessions).update(void=True)
    _note_as_returned(study, submissions, by, "It ended before its file could approve it.")


def _submissions_of(study: Study, session_ids: Collection[int]) -> list[Submission]:
    people = study.sessions.filter(pk__in=session_ids).values_list("participant", flat=True)
    chosen = set(session_ids)
    return [
        submission
        for submission in pay_states(study, set(people))
        if any(pay.session.pk in chosen for pay in submission.sessions)
    ]


def _note_as_returned(study: Study, submissions: list[Submission], by: User | None, why: str = "") -> None:
    latest = [one.with_code[-1] if one.with_code else one.sessions[-1].session for one in submissions]
    record(study, [session.pk for session in latest], Decision.Question.RETURNED, True, by=by, why=why)


def keep_what_prolific_said(study: Study, *, by: User | None) -> None:
    """Call it under the lock before Prolific's list is dropped, so that nothing falls due for want of it."""
    submissions = pay_states(study)
    unsettled = (PayState.NEEDS_DECISION, PayState.DUE)
    disowned = [one for one in submissions if one.disowned and one.state in unsettled]
    refuse(
        [f"{one.person.worker_id}: {one.disowned}" for one in disowned],
        "The link must stay until these are refused pay, or paid with a file.",
    )
    ended = [one for one in submissions if one.listed and one.returned]
    _note_as_returned(study, ended, by, "As Prolific had it when the study was unlinked.")
    paid = [pk for pk, pay in by_session(submissions).items() if pay.reason == PAID_BY_PROLIFIC]
    record(study, paid, Decision.Question.PAY, False, by=by, why=PAID_BY_PROLIFIC)


@transaction.atomic
def unmark_returned(
    study: Study, session_ids: Collection[int], *, by: User | None, why: str = "", seen: Seen = None
) -> None:
    record(study, session_ids, Decision.Question.RETURNED, None, by=by, why=why, seen=seen)
