"""A platform's list of submissions, checked against their pay states."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache

from collector.models import Study
from collector.worker_ids import normal_form
from processing.models import Payment, Payout
from processing.pay import facts
from processing.pay.rules import pay_states
from processing.pay.states import FINISHED, SCREENED_OUT, PayState, SessionPay, Submission
from processing.pay.submissions import Listed

PROBLEMS = {
    "unknown": "No stored session matches",
    "screened": "Gave the screen-out code, which is shared and matches no one session",
    "erased": "Paid already, and erased since",
    "repeated": "The same session is claimed again",
    "borrowed": "The id or code belongs to someone else's session",
    "other_submission": "This person's work is stored under another submission",
    "unfinished": "Claims work that was not finished",
    "screened_in_full": "Screened out, but approved or awaiting review, which costs the full reward",
    "screened_twice": "Paid by Prolific for screening, and in a file of bonuses for screening too",
    "wrong_code": "Finished, but gave another code or none",
    "undecided": "Finished, but its pay needs a decision",
    "bonus_too": "Paid as a bonus, because it was noted as settled, yet approved or awaiting review",
    "withheld": "Finished, but not to be paid",
    "unpaid": "Finished and payable, but returned, timed out or rejected",
    "unlisted": "Finished, but not on the list",
}
# Statuses under which the platform pays nothing for the work, or not yet.
_NO_CLAIM = {"returned", "timedout", "rejected", "expired", "skipped", "reserved", "active", "screenedout"}


@dataclass(frozen=True)
class Mismatch:
    problem: str
    listed: Listed | None
    stored: Submission | None

    @property
    def description(self) -> str:
        return PROBLEMS[self.problem]


@dataclass
class Report:
    rows: int
    mismatches: list[Mismatch] = field(default_factory=list)

    @property
    def agreeing(self) -> int:
        return self.rows - sum(mismatch.listed is not None for mismatch in self.mismatches)

    def table(self) -> list[list[object]]:
        rows: list[list[object]] = [
            ["problem", "row", "participant", "code", "status", "session", "worker", "pay"]
        ]
        for mismatch in self.mismatches:
            listed, stored = mismatch.listed, mismatch.stored
            theirs = [listed.row, listed.participant, listed.code, listed.status] if listed else [""] * 4
            ours = [stored.leading.session.pk, stored.person.worker_id, stored.label] if stored else [""] * 3
            rows.append([mismatch.description, *theirs, *ours])
        return rows


@lru_cache(maxsize=64)  # a long list repeats a few statuses and codes
def _plain(text: str | None) -> str:
    return re.sub(r"[\W_]+", "", text or "").casefold()


def _claims_pay(listed: Listed) -> bool:
    return _plain(listed.status) not in _NO_CLAIM


def _finished(submission: Submission) -> list[SessionPay]:
    return [pay for pay in submission.sessions if pay.session.state == FINISHED]


class _Stored:
    """The study's submissions, found by what a list can say of them."""

    def __init__(self, study: Study, submissions: list[Submission]) -> None:
        self.study = study
        self.submissions = submissions
        self.erased_payees, self.erased_submissions = facts.erased_payments(study)
        self.claimed: set[Submission] = set()
        self.index: dict[tuple[str, str], list[Submission]] = defaultdict(list)
        for submission in self.submissions:
            self.index["participant", submission.person.crowd_id].append(submission)
            self.index["submission", normal_form(submission.id)].append(submission)
            for pay in _finished(submission):
                if not pay.session.shared_code:
                    self.index["code", _plain(pay.session.code)].append(submission)

    def candidates(self, listed: Listed) -> tuple[str, list[Submission]]:
        """What they were found by, which is the surest thing that the row has, and the submissions."""
        keys = {
            "code": _plain(listed.code),
            "submission": normal_form(listed.submission),
            "participant": normal_form(listed.participant),
        }
        for name, value in keys.items():
            if value and (name, value) in self.index:
                return name, self.index[name, value]
        return "", []

    def judge(self, listed: Listed, found_by: str, found: list[Submission]) -> tuple[str, Submission | None]:
        """What is wrong with this row, if anything, and the submission that it is about."""
        claims, who = _claims_pay(listed), normal_form(listed.participant)
        if not found:
            return self._stranger(listed) if claims else "", None
        own = [one for one in found if one.person.crowd_id == who]
        # Elsewhere than on Prolific a link may carry no id, and then the platform's is unknown here.
        if who and not own and (("participant", who) in self.index or found[0].prolific):
            return "borrowed", found[0]
        found = own or found
        # Files name submissions, so a row that is not the stored one would be missed by them.
        if found_by == "participant" and listed.submission:
            unnamed = [one for one in found if not (one.prolific and one.id)]
            if not unnamed:
                return "other_submission" if claims else "", found[-1]
            found = unnamed
        finished = [one for one in found if _finished(one)]
        if not finished:
            return _judge_unfinished(listed, found[-1]), found[-1]
        fresh = [one for one in finished if one not in self.claimed]
        if not fresh:
            return "repeated" if claims else "", finished[0]
        self.claimed.add(fresh[0])
        return _judge_finished(listed, fresh[0]), fresh[0]

    def _stranger(self, listed: Listed) -> str:
        submission = facts.submission_hash(self.study, normal_form(listed.submission))
        paid = list(self.erased_submissions.get(submission, []))
        for payee in facts.payee_hashes(self.study, listed.participant):
            paid += self.erased_payees.get(payee, [])
        if any(payment.purpose == Payment.Purpose.WORK for payment in paid):
            return "erased"
        return "screened" if _plain(listed.code) == _plain(self.study.screenout_code) else "unknown"

    def unlisted(self) -> list[Submission]:
        """A list is of one study on one platform, and cannot be blamed for the submissions of another."""
        sources = {(one.prolific, one.platform_study) for one in self.claimed}
        missing = [one for one in self.submissions if _finished(one) and one not in self.claimed]
        return [one for one in missing if not sources or (one.prolific, one.platform_study) in sources]


def _judge_unfinished(listed: Listed, submission: Submission) -> str:
    status = _plain(listed.status)
    if not _claims_pay(listed):
        bonus = any(payment.kind == Payout.Kind.SCREENING for payment in submission.payments)
        return "screened_twice" if status == "screenedout" and bonus else ""
    if submission.approved:
        return "erased"
    if submission.prolific and status:
        # What was granted for unfinished work is a bonus. An approval would come on top of it.
        screened = submission.sessions[-1].session.state == SCREENED_OUT
        return "screened_in_full" if screened else "unfinished"
    for pay in submission.sessions:
        screened = pay.session.state == SCREENED_OUT and _plain(listed.code) == _plain(pay.session.code)
        if screened or pay.is_paid:
            return ""
    return "unfinished"


def _judge_finished(listed: Listed, submission: Submission) -> str:
    finished = _finished(submission)
    states = {pay.state for pay in finished}
    payable = submission.approved or submission.approval_due
    if not _claims_pay(listed):
        owed = payable or PayState.WAITING in states
        return "unpaid" if owed and _plain(listed.status) != "active" else ""
    if not payable and any(pay.is_paid for pay in finished):
        return "bonus_too"
    if not payable and PayState.NEEDS_DECISION in states:
        return "undecided"
    if not payable and PayState.WAITING not in states:
        return "withheld"
    codes = {_plain(pay.session.code) for pay in finished}
    return "wrong_code" if listed.code is not None and _plain(listed.code) not in codes else ""


def reconcile(study: Study, listing: list[Listed], submissions: list[Submission] | None = None) -> Report:
    """`submissions` are the study's pay states, if the caller has them already."""
    stored = _Stored(study, pay_states(study) if submissions is None else submissions)
    report = Report(len(listing))
    matches = [(listed, *stored.candidates(listed)) for listed in listing]
    # Sure matches and claims go first, so that a returned try does not take the work of a later one.
    matches.sort(key=lambda match: (match[1] == "participant", not _claims_pay(match[0])))
    for listed, found_by, found in matches:
        problem, submission = stored.judge(listed, found_by, found)
        if problem:
            report.mismatches.append(Mismatch(problem, listed, submission))
    report.mismatches += [Mismatch("unlisted", None, submission) for submission in stored.unlisted()]
    order = list(PROBLEMS)
    report.mismatches.sort(key=lambda mismatch: order.index(mismatch.problem))
    return report
