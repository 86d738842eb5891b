"""The lists of submissions that the Pay page and the Overview show."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime

from collector.worker_ids import normal_form
from processing.pay.states import PayState, Submission

_NEVER = datetime.max.replace(tzinfo=UTC)
TO_RETURN, ALL = "to_return", "all"
LISTS = dict(PayState.choices) | {TO_RETURN: "To return or reject", ALL: "All"}


def with_counts(submissions: list[Submission]) -> list[tuple[str, str, int]]:
    """Each list's key, label and length. A submission is under exactly one of the pay states."""
    counts = Counter(submission.state.value for submission in submissions)
    counts[TO_RETURN] = sum(submission.to_return for submission in submissions)
    counts[ALL] = len(submissions)
    return [(key, label, counts[key]) for key, label in LISTS.items()]


def listed(submissions: list[Submission], name: str) -> list[Submission]:
    """Those with a deadline come first, the nearest at the top."""
    if name == TO_RETURN:
        chosen = [one for one in submissions if one.to_return]
    elif name == ALL:
        chosen = submissions
    else:
        chosen = [one for one in submissions if one.state == name]
    return sorted(chosen, key=lambda one: one.deadline or _NEVER)


def matching(submissions: list[Submission], text: str) -> list[Submission]:
    if not (part := normal_form(text)):
        return submissions
    return [one for one in submissions if part in one.person.crowd_id or part in one.id.casefold()]


@dataclass(frozen=True)
class Urgent:
    """What Prolific will pay in full unless someone acts."""

    to_return: list[Submission]  # the nearest deadline first
    overdue: int  # further ones, which Prolific has approved by now if they were left
    undecided: list[Submission]


def urgent(submissions: list[Submission], now: datetime) -> Urgent:
    to_return = listed(submissions, TO_RETURN)
    in_time = [one for one in to_return if one.deadline and one.deadline > now]
    return Urgent(in_time, len(to_return) - len(in_time), listed(submissions, PayState.NEEDS_DECISION))


def table(submissions: list[Submission]) -> list[list[object]]:
    rows: list[list[object]] = [
        ["participant", "submission", "prolific_study", "sessions", "pay", "reason", "deadline"]
    ]
    for one in submissions:
        sessions = " ".join(str(pay.session.pk) for pay in one.sessions)
        deadline = one.deadline and f"{one.deadline:%Y-%m-%dT%H:%MZ}"
        rows.append(
            [one.person.worker_id, one.id, one.platform_study, sessions, one.label, one.reason, deadline]
        )
    return rows
