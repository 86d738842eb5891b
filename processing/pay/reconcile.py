"""A platform's list of submissions, checked against the stored sessions."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from collector.models import Session, Study
from processing.models import Payment
from processing.pay import ledger
from processing.pay.ledger import Row
from processing.pay.submissions import Submission

PROBLEMS = {
    "unknown": "No stored session matches",
    "screened": "Gave the screen-out code, which is shared and matches no one session",
    "erased": "Paid already, and erased since",
    "repeated": "The same session is claimed again",
    "borrowed": "The id or code belongs to someone else's session",
    "unfinished": "Claims work that was not finished",
    "wrong_code": "Finished, but gave another code or none",
    "withheld": "Finished, but not to be paid",
    "unpaid": "Finished and payable, but returned, timed out or rejected",
    "unlisted": "Finished, but not on the list",
}
# Statuses under which the platform pays nothing for the work, or not yet.
_NO_CLAIM = {"returned", "timedout", "rejected", "expired", "skipped", "active", "screenedout"}


@dataclass(frozen=True)
class Mismatch:
    problem: str
    listed: Submission | None
    session: Row | None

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
        rows: list[list[object]] = [["problem", "row", "participant", "code", "status", "session", "worker"]]
        for m in self.mismatches:
            listed = (
                [m.listed.row, m.listed.participant, m.listed.code, m.listed.status] if m.listed else [""] * 4
            )
            rows.append(
                [m.description, *listed, *([m.session.pk, m.session.worker] if m.session else ["", ""])]
            )
        return rows


def _plain(text: str | None) -> str:
    return re.sub(r"[\W_]+", "", text or "").casefold()


class _Stored:
    """The study's sessions, found by what a list can say of them."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.sessions = ledger.sessions(study)
        self.claimed: set[int] = set()
        erased = Payment.objects.filter(payout__study=study, session=None, purpose=Payment.Purpose.WORK)
        self.erased = set(erased.values_list("payee", flat=True))
        self.index: dict[tuple[str, str], list[Row]] = defaultdict(list)
        for row in self.sessions:
            self.index["participant", row.worker.casefold()].append(row)
            self.index["submission", row.submission_id.casefold()].append(row)
            # Prolific's codes, and the one for screening, are shared by all and identify nobody.
            if row.state == Session.State.FINISHED and not row.prolific:
                self.index["code", _plain(row.code)].append(row)

    def candidates(self, listed: Submission) -> list[Row]:
        keys = {
            "code": _plain(listed.code),
            "submission": listed.submission.casefold(),
            "participant": listed.participant.casefold(),
        }
        return next((self.index[key] for key in keys.items() if key[1] and key in self.index), [])

    def _stranger(self, listed: Submission) -> str:
        if ledger.payee(self.study, listed.participant) in self.erased:
            return "erased"
        return "screened" if _plain(listed.code) == _plain(self.study.screenout_code) else "unknown"

    def judge(self, listed: Submission) -> tuple[str, Row | None]:
        """What is wrong with this row, if anything, and the session that it is about."""
        claims = _plain(listed.status) not in _NO_CLAIM
        found = self.candidates(listed)
        if not found:
            return self._stranger(listed) if claims else "", None
        own = [row for row in found if row.worker.casefold() == listed.participant.casefold()]
        # Elsewhere than on Prolific a link may carry no id, and then the platform's is unknown here.
        known = ("participant", listed.participant.casefold()) in self.index or found[0].prolific
        if listed.participant and known and not own:
            return "borrowed", found[0]
        finished = [row for row in own or found if row.state == Session.State.FINISHED]
        if not finished:
            last = (own or found)[-1]
            screened = last.state == Session.State.SCREENED_OUT and _plain(listed.code) == _plain(last.code)
            return "unfinished" if claims and not (screened or last.ordered) else "", last
        fresh = [row for row in finished if row.pk not in self.claimed]
        if not fresh:
            return "repeated" if claims else "", finished[0]
        # On Prolific, one submission covers all the sessions done under it.
        first = fresh[0]
        self.claimed |= {
            r.pk for r in fresh if r is first or (r.prolific and r.submission_id == first.submission_id)
        }
        return _judge_finished(listed, first, claims), first


def _judge_finished(listed: Submission, session: Row, claims: bool) -> str:
    if session.effective_pay is False:
        return "withheld" if claims else ""
    if not claims:
        return "" if _plain(listed.status) == "active" else "unpaid"
    return "wrong_code" if listed.code is not None and _plain(listed.code) != _plain(session.code) else ""


def reconcile(study: Study, submissions: list[Submission]) -> Report:
    stored, report = _Stored(study), Report(len(submissions))
    # Rows that claim pay go first, so that a returned try does not take the session of a later one.
    for listed in sorted(submissions, key=lambda listed: _plain(listed.status) in _NO_CLAIM):
        problem, session = stored.judge(listed)
        if problem:
            report.mismatches.append(Mismatch(problem, listed, session))
    # A list comes from one platform, and cannot be blamed for the sessions of another.
    platforms = {row.prolific for row in stored.sessions if row.pk in stored.claimed} or {True, False}
    for row in stored.sessions:
        if row.state == Session.State.FINISHED and row.pk not in stored.claimed and row.prolific in platforms:
            report.mismatches.append(Mismatch("unlisted", None, row))
    order = list(PROBLEMS)
    report.mismatches.sort(key=lambda mismatch: order.index(mismatch.problem))
    return report
