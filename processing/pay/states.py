"""The words in which `rules` says where pay stands."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import TextChoices

from collector.models import ProlificSubmission, Session
from processing.models import Payout
from processing.pay.facts import UNREWARDED, Paid, Person, SessionFacts

# After this, Prolific approves whatever still awaits review.
REVIEW_PERIOD = timedelta(days=21)
# Prolific's lists have no quoting, and an id comes from the browser: any other id could add an entry.
_PLAIN_ID = re.compile(r"[a-z0-9]{1,200}")
FINISHED, OPEN, SCREENED_OUT = Session.State.FINISHED, Session.State.OPEN, Session.State.SCREENED_OUT
OnProlific = ProlificSubmission.State


def is_plain(normal_id: str) -> bool:
    return bool(_PLAIN_ID.fullmatch(normal_id))


class PayState(TextChoices):
    """The most pressing first."""

    NEEDS_DECISION = "needs_decision", "Needs a decision"
    DUE = "due", "Due"
    WAITING = "waiting", "Waiting"
    IN_FILE = "in_file", "In a file or transfer"
    NOT_TO_BE_PAID = "not_to_be_paid", "Not to be paid"


_URGENCY = {state: rank for rank, state in enumerate(PayState)}


class Batch(NamedTuple):
    """What the payments of one payout have in common."""

    kind: str
    platform_study: str = ""
    by_submission: bool = True


@dataclass(slots=True, eq=False)
class SessionPay:
    """One session's part in its submission's pay."""

    session: SessionFacts
    payments: list[Paid]
    state: PayState = PayState.WAITING
    reason: str = ""
    paid: Paid | None = None  # the payment that puts it in a file or a transfer, if that is its state
    due: dict[str, str] = field(default_factory=dict)  # the purpose of each payment due, by kind of payout

    @property
    def payout(self) -> int | None:
        return self.paid.payout if self.paid else None

    @property
    def label(self) -> str:
        if self.is_optional:
            return "Bonus on offer"
        if self.state == PayState.DUE and self.session.state != FINISHED:
            return "Part pay due"
        return f"In {self.paid.where}" if self.paid else self.state.label

    @property
    def is_optional(self) -> bool:
        """Whether all that is due is the bonus for screening, which many studies never give."""
        return self.state == PayState.DUE and set(self.due) == {Payout.Kind.SCREENING}

    @property
    def is_paid(self) -> bool:
        """Whether it has been, or is due to be."""
        return self.state in (PayState.DUE, PayState.IN_FILE)

    def payment_for(self, *purposes: str) -> Paid | None:
        for payment in self.payments:
            if payment.purpose in purposes:
                return payment
        return None


@dataclass(slots=True, eq=False)
class Submission:
    """What a platform accepts or rejects as one. On Prolific it can span sessions; elsewhere it is one."""

    person: Person
    prolific: bool
    id: str  # the platform's, if the link carried one
    fits_prolifics_lists: bool  # if not, it is paid through the table of codes
    disputed: bool  # someone else gave the same id
    payments: list[Paid]  # with those under the same id from before an erasure
    platform_study: str = ""
    sessions: list[SessionPay] = field(default_factory=list)  # oldest first
    # Whether a payout accepts it on its platform, as opposed to giving it a bonus, and whether one is due to.
    approved: bool = False
    approval_due: bool = False
    # At most one of these three is set, and only where Prolific's list is or was polled.
    listed: str = ""  # its state there, if Prolific has it under this person
    disowned: str = ""  # why it is not theirs, by that list
    unchecked: bool = False  # it is newer than that list

    @property
    def leading(self) -> SessionPay:
        """The session that speaks for it: the most pressing, then one to approve, then the latest."""
        if len(self.sessions) == 1:
            return self.sessions[0]
        return min(
            reversed(self.sessions),
            key=lambda pay: (_URGENCY[pay.state], Payout.Kind.APPROVAL not in pay.due),
        )

    @property
    def state(self) -> PayState:
        return self.leading.state

    @property
    def label(self) -> str:
        return self.leading.label

    @property
    def reason(self) -> str:
        return self.leading.reason

    @property
    def by_submission(self) -> bool:
        """Whether Prolific can be given its id. If not, it is given the person's."""
        return self.fits_prolifics_lists and is_plain(self.id) and not (self.disputed or self.disowned)

    @property
    def with_code(self) -> list[SessionFacts]:
        """Its sessions that ended with a code, with which it can have been handed in."""
        return [pay.session for pay in self.sessions if pay.session.state in (FINISHED, SCREENED_OUT)]

    @property
    def returned(self) -> bool:
        """Whether Prolific has it as returned, rejected or screened out: by its list, or else by a note."""
        if self.listed:
            return self.listed in UNREWARDED
        return any(session.returned for session in self.with_code[-1:])

    @property
    def was_returned(self) -> bool:
        """Whether that was ever noted, even if a later session has ended under it since."""
        if self.listed:
            return self.returned
        return any(pay.session.returned for pay in self.sessions)

    @property
    def may_be_unapproved(self) -> bool:
        """Whether a file holds its approval, and Prolific's list does not show it as open or approved."""
        paid = [pay.paid for pay in self.sessions if pay.paid]
        in_file = any(one.kind == Payout.Kind.APPROVAL and not one.transfer for one in paid)
        return in_file and (self.returned or not self.listed)

    @property
    def may_be_approved(self) -> bool:
        """Whether it is approved, is due to be, or has a session that may yet come due."""
        undecided = any(pay.state in (PayState.WAITING, PayState.NEEDS_DECISION) for pay in self.sessions)
        return self.approved or self.approval_due or undecided

    @property
    def deadline(self) -> datetime | None:
        """The earliest that Prolific approves it unasked. None if that cannot happen, or does no harm."""
        if not self.prolific or self.approval_due or self.approved or self.returned:
            return None
        if self.disowned or self.listed == OnProlific.APPROVED:
            return None
        ends = [session.finished_at for session in self.with_code if session.finished_at]
        return min(ends) + REVIEW_PERIOD if ends else None

    @property
    def to_return(self) -> bool:
        """Whether it must be returned or rejected on Prolific, which would otherwise pay it in full."""
        return self.deadline is not None and not self.may_be_approved
