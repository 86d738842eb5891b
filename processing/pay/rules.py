"""Who is due what. Every page, file, list check and guard takes its answer from `pay_states`."""

from collections import defaultdict
from collections.abc import Collection

from collector.models import Study
from processing.core.quality.reasons import REASONS
from processing.models import Payment, Payout
from processing.models.quality import Status
from processing.pay.facts import Facts, Person, SessionFacts, load
from processing.pay.states import (
    FINISHED,
    OPEN,
    SCREENED_OUT,
    OnProlific,
    PayState,
    SessionPay,
    Submission,
    is_plain,
)

Kind, Purpose = Payout.Kind, Payment.Purpose
Answer = tuple[PayState, str]
PAID_BY_PROLIFIC = "Screened out, and paid by Prolific itself."
_ACCEPTING = (Kind.APPROVAL, Kind.CODES)
_GROUNDS = ("copied", "inactive", "truth", "repeated", "turned")
_PAID_FOR: dict[str, str] = {Purpose.PART: "unfinished work", Purpose.SCREENING: "screening"}


def pay_states(study: Study, participant_ids: Collection[int] | None = None) -> list[Submission]:
    """Each submission of the crowd, or of these people, with its pay state, the reason and its sessions."""
    return apply_rules(load(study, participant_ids))


def by_session(submissions: list[Submission]) -> dict[int, SessionPay]:
    return {pay.session.pk: pay for submission in submissions for pay in submission.sessions}


def apply_rules(facts: Facts) -> list[Submission]:
    return [submission for person in facts.people for submission in _Account(facts, person).settle()]


def _submissions(facts: Facts, person: Person) -> list[Submission]:
    found: dict[object, Submission] = {}
    for session in person.sessions:
        # A Prolific link without a submission's id still says which Prolific study it belongs to.
        key = (session.submission_id or ("study", session.platform_study)) if session.prolific else session.pk
        if key not in found:
            found[key] = _submission_of(facts, person, session)
        submission, payments = found[key], facts.payments.get(session.pk, [])
        if is_plain(session.platform_study):
            submission.platform_study = session.platform_study
        submission.sessions.append(SessionPay(session, payments))
        submission.payments += payments
    for submission in found.values():
        for payment in submission.payments:
            if payment.kind in _ACCEPTING and payment.purpose == Purpose.WORK:
                submission.approved = True
        if submission.prolific:
            _look_up(facts, submission)
    return list(found.values())


def _look_up(facts: Facts, submission: Submission) -> None:
    """Add what Prolific's list says of it."""
    owner, state = facts.listed.get(submission.id, ("", ""))
    if not facts.link:
        submission.listed = state if owner == submission.person.crowd_id else ""
    elif owner == submission.person.crowd_id:
        submission.listed, submission.platform_study = state, facts.link.prolific_id
        submission.disputed = False
    elif owner:
        submission.disowned = "Prolific has this submission under another person."
    elif submission.id and submission.platform_study == facts.link.prolific_id:
        ends = [session.finished_at for session in submission.with_code if session.finished_at]
        if ends and facts.link.would_list(min(ends)):
            submission.disowned = "Prolific has no such submission."
        else:
            submission.unchecked = True


def _submission_of(facts: Facts, person: Person, session: SessionFacts) -> Submission:
    named = session.submission_id
    if not session.prolific:
        return Submission(person, False, named, fits_prolifics_lists=False, disputed=False, payments=[])
    erased = [*facts.paid_before_erasure(named)]
    return Submission(person, True, named, is_plain(person.crowd_id), named in facts.disputed, erased)


def _decision(session: SessionFacts) -> bool | None:
    """A word on unfinished work says nothing of the work that was done after it."""
    return session.decided if session.decided_in == session.state else None


def _refusal(session: SessionFacts) -> Answer:
    return (
        PayState.NOT_TO_BE_PAID,
        f"Decided: “{session.decided_why}”" if session.decided_why else "Decided, with no reason given.",
    )


def _no_effort(codes: list[str]) -> str:
    """It names no wrong answers and no low agreement, which Prolific does not accept as grounds."""
    grounds = [code for code in codes if code in _GROUNDS]
    if not grounds and "agreement" in codes:
        grounds = ["truth"]  # low agreement withholds pay only along with this
    signs = "; ".join(REASONS[code].lower() for code in grounds)
    return f"Shows no effort: {signs}." if signs else "Shows no effort."


class _Account:
    """One person's sessions, which share a limit."""

    def __init__(self, facts: Facts, person: Person) -> None:
        self.person = person
        self.across_restore = facts.across_restore
        self.submissions = _submissions(facts, person)
        self.sessions = [(submission, pay) for submission in self.submissions for pay in submission.sessions]
        # A limit that was lowered later does not cost anyone work that they were admitted to.
        self.limit = max(facts.study.sessions_per_worker, *[session.allowance for session in person.sessions])
        # By purpose: the payments that they have had, and those that are set aside for them below.
        self.had: dict[str, int] = defaultdict(int)
        for payment in person.erased:
            self.had[payment.purpose] += 1
        for _, pay in self.sessions:
            if not (pay.session.over_limit and pay.session.decided):  # a person granted that one on top
                for payment in pay.payments:
                    self.had[payment.purpose] += 1

    def settle(self) -> list[Submission]:
        # Unfinished work first, since what is paid for it bears on the rest.
        for submission, pay in self.sessions:
            if pay.session.state != FINISHED:
                pay.state, pay.reason = self._unfinished(submission, pay)
        for submission, pay in self.sessions:
            if pay.session.state == FINISHED:
                pay.state, pay.reason = self._finished(submission, pay)
                self._reward(submission, pay)
        return self.submissions

    def _unfinished(self, submission: Submission, pay: SessionPay) -> Answer:
        session = pay.session
        if session.state == OPEN:
            return PayState.WAITING, "The session is under way."
        if payment := pay.payment_for(Purpose.PART, Purpose.SCREENING):
            pay.paid = payment
            return PayState.IN_FILE, f"Paid for {_PAID_FOR[payment.purpose]}."
        if session.decided is False:
            return _refusal(session)
        if _decision(session):
            if excess := self._paid_before_erasure():
                return PayState.NOT_TO_BE_PAID, excess
            self.had[Purpose.PART] += 1
            pay.due[Kind.EXTRA if submission.fits_prolifics_lists else Kind.CODES] = Purpose.PART
            return PayState.DUE, "Unfinished, and to be paid by decision."
        if session.state == SCREENED_OUT:
            return self._screened_out(submission, pay)
        return PayState.NOT_TO_BE_PAID, "Did not finish."

    def _screened_out(self, submission: Submission, pay: SessionPay) -> Answer:
        """The bonus for screening is for those who get nothing else, and is given once."""
        sessions = self.person.sessions
        if not submission.fits_prolifics_lists:
            return PayState.NOT_TO_BE_PAID, "Screened out."
        if submission.disowned:
            return PayState.NOT_TO_BE_PAID, f"Screened out. {submission.disowned}"
        if submission.listed in (OnProlific.SCREENED_OUT, OnProlific.APPROVED):
            self.had[Purpose.SCREENING] += 1
            return PayState.NOT_TO_BE_PAID, PAID_BY_PROLIFIC
        if any(other.state == FINISHED for other in sessions):
            return PayState.NOT_TO_BE_PAID, "Screened out, and finished another session."
        if any(other.state == OPEN for other in sessions):
            return PayState.WAITING, "Screened out, and now in another session."
        if any(self.had.values()) or any(other.decided is not None for other in sessions):
            return PayState.NOT_TO_BE_PAID, "Screened out. Their pay goes with another session."
        self.had[Purpose.SCREENING] += 1
        pay.due[Kind.SCREENING] = Purpose.SCREENING
        return PayState.DUE, "Screened out. The bonus for screening is on offer."

    def _finished(self, submission: Submission, pay: SessionPay) -> Answer:
        session, decision = pay.session, _decision(pay.session)
        if payment := pay.payment_for(Purpose.WORK):
            pay.paid = payment
            return (
                PayState.IN_FILE,
                "As a bonus." if payment.kind == Kind.EXTRA else "To be accepted on its platform.",
            )
        if decision is False:
            return _refusal(session)
        if excess := self._beyond_the_limit(session):
            return PayState.NOT_TO_BE_PAID, excess
        self.had[Purpose.WORK] += 1
        if decision is None:
            if doubt := self._doubt(submission, pay):
                return PayState.NEEDS_DECISION, doubt
            if session.payable is None:
                return PayState.WAITING, "The filter has not judged it yet."
            if submission.unchecked:
                return PayState.WAITING, "Prolific has not confirmed its submission yet."
        kind, reason = _way_to_pay(submission)
        pay.due[kind] = Purpose.WORK
        if kind in _ACCEPTING:
            submission.approval_due = True
        return PayState.DUE, reason

    def _paid_before_erasure(self) -> str:
        earlier = [payment for payment in self.person.erased if payment.purpose == Purpose.WORK]
        if earlier and self.had[Purpose.WORK] >= self.limit:
            return f"Paid up to the limit before an erasure, in {earlier[-1].where}."
        return ""

    def _beyond_the_limit(self, session: SessionFacts) -> str:
        if excess := self._paid_before_erasure():
            return excess
        reached = self.had[Purpose.WORK] >= self.limit
        if (reached or session.over_limit) and not _decision(session):
            return "Beyond the sessions that one person may finish."
        return ""

    def _doubt(self, submission: Submission, pay: SessionPay) -> str:
        """Why a person must look at a finished session before it is paid, if there is a reason."""
        session = pay.session
        doubts = []
        if session.payable is False:
            doubts.append(_no_effort(session.verdict_codes or []))
        if session.decided is False:
            doubts.append("It was refused pay while unfinished, and has finished since.")
        if session.pk in self.across_restore:
            doubts.append("It was unfinished in a backup that was restored, and may have been paid before.")
        if part := pay.payment_for(Purpose.PART):
            doubts.append(f"It was paid in part, in {part.where}, and has finished since.")
        elif self.had[Purpose.PART] and self.had[Purpose.PART] + self.had[Purpose.WORK] > self.limit:
            doubts.append("This person is also paid for an unfinished session.")
        for payment in submission.payments:
            if payment.purpose == Purpose.SCREENING and not submission.approved:
                doubts.append(f"Its submission had the bonus for screening, in {payment.where}.")
        if submission.listed and submission.returned:
            doubts.append("Prolific has ended its submission unpaid, so it can only be paid as a bonus.")
        elif submission.was_returned:
            doubts.append(
                "Its submission was noted as settled on Prolific, so it can only be paid as a bonus."
            )
        if submission.disowned:
            doubts.append(submission.disowned)
        elif submission.disputed:
            doubts.append("Another person gave the same submission id.")
        return " ".join(doubts)

    def _reward(self, submission: Submission, pay: SessionPay) -> None:
        earned = pay.session.status == Status.USABLE and pay.is_paid
        if earned and submission.fits_prolifics_lists and not pay.payment_for(Purpose.REWARD):
            if self.had[Purpose.REWARD] < self.limit:
                pay.due[Kind.REWARD] = Purpose.REWARD
            self.had[Purpose.REWARD] += 1


def _way_to_pay(submission: Submission) -> tuple[str, str]:
    """The kind of payout for its next finished session, and why."""
    if not submission.fits_prolifics_lists:
        return Kind.CODES, "Finished: its code is to be accepted."
    if submission.approved or submission.approval_due:
        return Kind.EXTRA, "Finished: a bonus, since a submission is approved only once."
    if submission.was_returned:
        return Kind.EXTRA, "Finished: a bonus, since its submission was returned or rejected."
    return Kind.APPROVAL, "Finished: to be approved."
