"""Where a study on Prolific stands, for its page and its command."""

from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Count, Q, QuerySet

from processing.models import Payout, Recruitment, Transfer
from processing.pay import ledger
from processing.pay.prolific import budget, paying, places, returns, transfers
from processing.pay.reconcile import PROBLEMS
from processing.pay.rules import pay_states
from processing.pay.states import PayState
from salitrace.support.reporting import counted

_OPTIONAL = (Payout.Kind.SCREENING, Payout.Kind.REWARD)


@dataclass(frozen=True)
class Outlook:
    spending: budget.Spending
    taken: int  # places
    needed: int  # further sessions, if none is excluded
    whole_cost: Decimal  # likewise


def outlook(recruitment: Recruitment) -> Outlook:
    study = recruitment.link.study
    spent = budget.spending(recruitment)
    taken, needed = places.places_taken(study), places.sessions_needed(study)
    to_buy = max(taken + needed - max(recruitment.places, recruitment.places_asked), 0)
    return Outlook(spent, taken, needed, spent.committed + to_buy * recruitment.place_cost)


@dataclass(frozen=True)
class Chores:
    due: list[tuple[Payout.Kind, int]]
    undecided: int
    to_ask: int  # to return their submission
    asked: int
    findings: list[tuple[str, int]]


def chores(recruitment: Recruitment) -> Chores:
    submissions = pay_states(recruitment.link.study)
    unwanted = returns.unwanted(recruitment.link.study, submissions)
    to_ask = sum(one.may_be_asked for one in unwanted)
    return Chores(
        [(Payout.Kind(kind), len(due)) for kind, due in paying.payable(recruitment, submissions).items()],
        sum(one.state == PayState.NEEDS_DECISION for one in submissions),
        to_ask,
        len(unwanted) - to_ask,
        [
            (text, recruitment.findings[name])
            for name, text in PROBLEMS.items()
            if name in recruitment.findings
        ],
    )


def is_held(recruitment: Recruitment) -> bool:
    """Whether recruiting goes on only if a person resumes it."""
    return bool(recruitment.halted) or (
        recruitment.waiting == Recruitment.STOPPED_THERE and not recruitment.paused_here
    )


def history(study_id: int) -> QuerySet[Transfer]:
    """The newest first, each with how many payments it has, and how many of them are `confirmed`."""
    counts = {
        "count": Count("payout__payments"),
        "confirmed": Count("payout__payments", filter=Q(payout__payments__confirmed=True)),
    }
    return (
        transfers.of_study(study_id)
        .select_related("payout__by", "settled_by")
        .annotate(**counts)
        .order_by("-pk")
    )


def in_words(recruitment: Recruitment) -> str:
    ahead, to_do, currency = outlook(recruitment), chores(recruitment), recruitment.link.study.currency
    lines = [
        f"{recruitment}: {recruitment.status.lower()}.",
        f"Reward: {recruitment.reward} {currency} for {counted(recruitment.minutes, 'minute')}, "
        f"or {recruitment.hourly:.2f} an hour. A place costs {recruitment.place_cost} with fees.",
        f"Places: {ahead.taken} taken of {recruitment.places}. "
        f"Sessions still needed: at least {ahead.needed}.",
        f"Committed: {ahead.spending.committed:,.2f} of a budget of {recruitment.budget:,.2f} {currency}. "
        f"Whole cost: at least {ahead.whole_cost:,.2f}.",
        f"Limits: {recruitment.at_once} at once, steps of {recruitment.step}, "
        f"{counted(recruitment.patience_hours, 'hour')} for a return, "
        f"approval {'automatic' if recruitment.auto_approve else 'on confirmation'}.",
    ]
    if reason := recruitment.halted or recruitment.misfit or recruitment.waiting:
        lines.append(f"Recruiting waits. {reason}")
    if ledger.is_held(recruitment.link.study):
        lines.append("Pay is held after a restore, until you release it on the Pay tab.")
    if recruitment.problem:
        lines.append(f"The last poll had trouble. {recruitment.problem}")
    counts = [
        (f"{'Optional' if kind in _OPTIONAL else 'Due'}: {kind.label} ({kind.value})", count)
        for kind, count in to_do.due
    ]
    counts += [("Needing a decision on pay", to_do.undecided), ("To be asked for a return", to_do.to_ask)]
    # The list check finds the undecided too, and they are counted above.
    counts += [(text, count) for text, count in to_do.findings if text != PROBLEMS["undecided"]]
    lines += [f"{what}: {count}" for what, count in counts if count]
    for index, transfer in enumerate(history(recruitment.pk)):
        if index < 3 or transfer.state in Transfer.UNSETTLED:
            lines.append(f"{transfer}: {transfer.get_state_display()}. {transfer.remark}".strip())
        if transfer.state == Transfer.State.DOUBT:
            why = "Unconfirmed" if transfer.sent_at else "Not sent, as Prolific shows bonuses as large for"
            lines.append(f"  {why}: {', '.join(transfer.unconfirmed())}")
    return "\n".join(lines)
