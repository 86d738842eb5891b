"""Asking people to return submissions that are not to be paid. Nothing here, or anywhere, rejects one."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from collector.locks import lock_study
from collector.models import ProlificSubmission, Study
from processing.pay.prolific import budget
from processing.pay.prolific.client import NotTaken, Prolific, Refused
from processing.pay.prolific.schedule import poll_soon
from processing.pay.rules import pay_states
from processing.pay.states import FINISHED, REVIEW_PERIOD, SCREENED_OUT, Submission
from salitrace.errors import InputError

LONGEST_REASON = 1000
_PLEASE = " Please return your submission, or write to us if you think that this is a mistake."


@dataclass(frozen=True)
class Unwanted:
    """A submission that awaits review, and that Prolific will pay in full if it is left."""

    pk: int
    submission_id: str
    participant_id: str
    started_at: datetime | None
    asked_at: datetime | None
    queued: bool
    stored: Submission | None

    @property
    def may_be_asked(self) -> bool:
        return not (self.asked_at or self.queued)

    @property
    def deadline(self) -> datetime | None:
        """At the earliest."""
        return self.started_at and self.started_at + REVIEW_PERIOD

    @property
    def reason(self) -> str:
        """For the participant. A reviewer's own words were not written for them, and stay here."""
        sessions = [pay.session for pay in self.stored.sessions] if self.stored else []
        finished = [session for session in sessions if session.state == FINISHED]
        if any(session.payable is False for session in finished):
            return "Your cursor did not follow what was in the videos." + _PLEASE
        if finished:
            return "We cannot approve this submission." + _PLEASE
        if any(session.state == SCREENED_OUT for session in sessions):
            return "Your device or the checks did not allow you to take part." + _PLEASE
        return "We have no finished session under this submission." + _PLEASE


def unwanted(study: Study, submissions: list[Submission]) -> list[Unwanted]:
    """The oldest first."""
    stored = {one.id: one for one in submissions if one.listed}
    rows = study.prolific_submissions.filter(state=ProlificSubmission.State.HANDED_IN, erased=False)
    columns = ("pk", "submission_id", "participant_id", "started_at", "return_requested_at", "return_reason")
    # Work that came by a link without a submission's id can only be matched by its person.
    unmatched = {one.person.crowd_id for one in submissions if not one.listed and one.may_be_approved}
    # Ids first, since few are unwanted and thousands of dates are slow to read.
    chosen = [
        pk
        for pk, submission, person in rows.values_list("pk", "submission_id", "participant_id")
        if not (stored[submission].may_be_approved if submission in stored else person in unmatched)
    ]
    details = rows.filter(pk__in=chosen).order_by("started_at", "pk").values_list(*columns)
    return [
        Unwanted(pk, submission, person, started_at, asked_at, bool(reason), stored.get(submission))
        for pk, submission, person, started_at, asked_at, reason in details
    ]


@transaction.atomic
def request(study: Study, reasons: Mapping[int, str]) -> None:
    """Have these rows' people asked, each with their reason, or none of them."""
    lock_study(study.pk)
    budget.required(study)
    askable = {one.pk for one in unwanted(study, pay_states(study)) if one.may_be_asked}
    if stale := set(reasons) - askable:
        raise InputError(
            f"The page was out of date, so nobody was asked: {len(stale)} of these have been asked "
            "already, or are no longer to be returned."
        )
    for pk, reason in reasons.items():
        if not 0 < len(reason.strip()) <= LONGEST_REASON or "\0" in reason:
            raise InputError(f"Give each a reason of at most {LONGEST_REASON:,} characters.")
        study.prolific_submissions.filter(pk=pk).update(return_reason=reason.strip())
    poll_soon(study)


def send(prolific: Prolific, study: Study) -> None:
    queued = study.prolific_submissions.exclude(return_reason="")
    if not (rows := list(queued)):
        return
    # Someone may have decided meanwhile to pay after all.
    still = {one.pk for one in unwanted(study, pay_states(study)) if not one.asked_at}
    refusal = None
    for row in rows:
        this = study.prolific_submissions.filter(pk=row.pk)
        # Taken off first, so that nobody is written to twice. One that is lost is on offer again.
        if not queued.filter(pk=row.pk).update(return_reason="") or row.pk not in still:
            continue
        try:
            prolific.request_return(row.submission_id, row.return_reason)
        except Refused as error:
            refusal = error
        except NotTaken:
            this.filter(erased=False).update(return_reason=row.return_reason)
            raise
        else:
            this.update(return_requested_at=timezone.now())
    if refusal:
        raise InputError(f"A request to return was not sent. {refusal}")
