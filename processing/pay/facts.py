"""All that pay depends on, read in a fixed number of queries. `rules` draws the conclusions."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, QuerySet

from collector.models import ProlificLink, ProlificSubmission, Session, Study
from collector.models.session import digest
from collector.worker_ids import normal_form
from processing.models import Decision, Payment
from processing.models.quality import latest_decision, with_status

# In these Prolific pays no reward, and will not come to by itself.
UNREWARDED = (ProlificSubmission.State.RELEASED, ProlificSubmission.State.SCREENED_OUT)


class SessionFacts(NamedTuple):
    pk: int
    state: str
    finished_at: datetime | None
    prolific: bool
    submission_id: str
    platform_study: str
    code: str
    shared_code: bool
    allowance: int
    over_limit: bool
    status: str
    payable: bool | None  # by its verdict, if it has one
    verdict_codes: list[str] | None
    decided: bool | None  # a person's word on its pay
    decided_in: str | None  # the state that it was in then
    decided_why: str | None
    returned: bool | None  # a person has said that Prolific has it as returned, rejected or screened out


_COLUMNS = {
    "status": "effective_status",
    "payable": "judgement__payable",
    "verdict_codes": "judgement__codes",
    "decided": "pay_decision__answer",
    "decided_in": "pay_decision__session_state",
    "decided_why": "pay_decision__why",
    "returned": "return_decision__answer",
}


class Paid(NamedTuple):
    """A payment that is not void."""

    payout: int
    kind: str
    purpose: str
    transfer: int | None  # the payout's number again, if it goes through Prolific's API

    @property
    def where(self) -> str:
        return f"{'transfer' if self.transfer else 'file'} {self.payout}"


@dataclass
class Person:
    worker_id: str  # as first typed
    crowd_id: str
    sessions: list[SessionFacts] = field(default_factory=list)  # oldest first
    erased: list[Paid] = field(default_factory=list)  # what they had before they were erased and came back


@dataclass
class Facts:
    study: Study
    people: list[Person]
    payments: dict[int, list[Paid]]  # by session
    erased_submissions: dict[str, list[Paid]]  # by the submission's hash
    disputed: set[str]  # the Prolific submission ids that more than one person gave
    link: ProlificLink | None  # if Prolific's list is being polled
    listed: dict[str, tuple[str, str]]  # that list: each submission's person and state, by its id
    across_restore: set[int]  # the sessions that began before a restore and finished after it

    def paid_before_erasure(self, submission_id: str) -> list[Paid]:
        if not self.erased_submissions:
            return []
        return self.erased_submissions.get(submission_hash(self.study, submission_id), [])


def payee_hash(study: Study, crowd_id: str) -> str:
    return digest(f"{study.key} {crowd_id}")


def payee_hashes(study: Study, worker_id: str) -> set[str]:
    """Those that this person's payments can bear. The oldest were made with the id's spaces left in."""
    return {payee_hash(study, spelling) for spelling in (normal_form(worker_id), worker_id.casefold())}


def submission_hash(study: Study, submission_id: str) -> str:
    return ProlificSubmission.mark_of(study, submission_id) if submission_id else ""


def erased_payments(study: Study) -> tuple[dict[str, list[Paid]], dict[str, list[Paid]]]:
    """The payments of erased people, by the hash of the payee and by that of the submission."""
    by_payee, by_submission = defaultdict(list), defaultdict(list)
    erased = Payment.objects.filter(payout__study=study, void=False, session=None).order_by("pk")
    columns = ("payee", "submission_hash", "payout", "payout__kind", "purpose", "payout__transfer")
    for payee, submission, *paid in erased.values_list(*columns):
        by_payee[payee].append(Paid(*paid))
        if submission:
            by_submission[submission].append(Paid(*paid))
    return dict(by_payee), dict(by_submission)


def load(study: Study, participant_ids: Collection[int] | None = None) -> Facts:
    """Of the whole crowd, or of these people alone."""
    sessions = study.sessions.filter(kind=Session.Kind.CROWD)
    payments = Payment.objects.filter(payout__study=study, void=False, session__isnull=False)
    if participant_ids is not None:
        sessions = sessions.filter(participant__in=participant_ids)
        payments = payments.filter(session__participant__in=participant_ids)

    joined = with_status(sessions).annotate(
        pay_decision=latest_decision(Decision.Question.PAY),
        return_decision=latest_decision(Decision.Question.RETURNED),
    )
    who = ("participant", "participant__worker_id", "participant__crowd_id")
    columns = [_COLUMNS.get(name, name) for name in SessionFacts._fields]
    people: dict[int, Person] = {}
    for person_id, worker_id, crowd_id, *row in joined.order_by("pk").values_list(*who, *columns):
        if person_id not in people:
            people[person_id] = Person(worker_id, crowd_id)
        people[person_id].sessions.append(SessionFacts._make(row))

    by_session = defaultdict(list)
    for session_id, *paid in payments.order_by("pk").values_list(
        "session", "payout", "payout__kind", "purpose", "payout__transfer"
    ):
        by_session[session_id].append(Paid._make(paid))

    by_payee, by_submission = erased_payments(study)
    if by_payee:
        for person in people.values():
            hashes = sorted(payee_hashes(study, person.worker_id))
            person.erased = [paid for payee in hashes for paid in by_payee.get(payee, [])]
    link = ProlificLink.in_force(study)  # before its list, which is then no older than the link says
    listed = _listed(study, None if participant_ids is None else sessions, polled=bool(link))
    return Facts(
        study,
        list(people.values()),
        dict(by_session),
        by_submission,
        _disputed(study),
        link,
        listed,
        _across_restore(study, sessions),
    )


def _listed(study: Study, sessions: QuerySet[Session] | None, *, polled: bool) -> dict[str, tuple[str, str]]:
    rows = study.prolific_submissions.filter(erased=False)
    if not polled:  # the list goes out of date, but what has ended stays ended
        rows = rows.filter(state__in=UNREWARDED)
    if sessions is not None:
        rows = rows.filter(submission_id__in=sessions.values("submission_id"))
    columns = rows.values_list("submission_id", "participant_id", "state")
    return {submission: (person, state) for submission, person, state in columns}


def _across_restore(study: Study, sessions: QuerySet[Session]) -> set[int]:
    found: set[int] = set()
    for at in study.restores.values_list("at", flat=True):
        found.update(sessions.filter(started_at__lt=at, finished_at__gt=at).values_list("pk", flat=True))
    return found


def _disputed(study: Study) -> set[str]:
    named = study.sessions.filter(prolific=True).exclude(submission_id="").values("submission_id")
    counted = named.annotate(people=Count("participant", distinct=True))
    return set(counted.filter(people__gt=1).values_list("submission_id", flat=True))
