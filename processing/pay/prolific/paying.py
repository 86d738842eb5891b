"""Confirming payments. They enter the ledger here, at once, and `transfers` sends them in the background."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from collector.locks import lock_study
from collector.models import ProlificSubmission, Study
from processing.models import Payout, Recruitment, Transfer
from processing.pay import ledger
from processing.pay.prolific import budget, terms
from processing.pay.prolific.client import require_token
from processing.pay.prolific.schedule import poll_soon
from processing.pay.rules import pay_states
from processing.pay.states import Batch, Submission
from salitrace.errors import InputError

APPROVAL = Payout.Kind.APPROVAL
# To approve again what Prolific has approved pays nothing, and brings the ledger up to date.
_APPROVABLE = (ProlificSubmission.State.HANDED_IN, ProlificSubmission.State.APPROVED)
_AFTER_A_REFUSAL = timedelta(hours=1)


def payable(recruitment: Recruitment, submissions: list[Submission]) -> dict[str, list[ledger.Due]]:
    """By kind, what is due under submissions that Prolific has confirmed, and that it can pay now."""
    found = {}
    for batch, due in ledger.dues([one for one in submissions if one.listed]).items():
        if batch == Batch(batch.kind, recruitment.link.prolific_id):
            ready = [(one, pay) for one, pay in due if batch.kind != APPROVAL or one.listed in _APPROVABLE]
            if ready:
                found[batch.kind] = ready
    return found


def _payable_now(recruitment: Recruitment, kind: str) -> list[ledger.Due]:
    require_token()
    ledger.require_not_held(recruitment.link.study)
    if due := payable(recruitment, pay_states(recruitment.link.study)).get(kind):
        return due
    raise InputError("Nobody is due. What was sent before is listed on the Prolific page.")


@dataclass(frozen=True)
class Bill:
    """What a person is asked to confirm."""

    kind: str
    amount: Decimal
    session_ids: list[int]
    total: Decimal
    with_fees: Decimal
    left: Decimal  # of the budget, before this
    is_high: bool


def bill(study: Study, kind: str, amount: Decimal) -> Bill:
    recruitment = budget.required(study)
    budget.require_same_currency(recruitment)
    ids = [pay.session.pk for _, pay in _payable_now(recruitment, kind)]
    total, left = len(ids) * amount, budget.spending(recruitment).left
    return Bill(
        kind, amount, ids, total, budget.with_fees(recruitment, total), left, amount > recruitment.reward
    )


@transaction.atomic
def confirm(
    study: Study, kind: str, amount: Decimal, session_ids: Collection[int], *, by: User | None
) -> list[Transfer]:
    """Pay just the sessions whose total a person has seen."""
    lock_study(study.pk)
    recruitment = budget.required(study)
    if kind == APPROVAL and amount != recruitment.reward:
        raise InputError(f"The reward is {recruitment.reward} now. Look at the total again.")
    due = ledger.as_confirmed(_payable_now(recruitment, kind), session_ids)
    transfers = _issue(recruitment, kind, amount, due, by=by)
    poll_soon(study)
    return transfers


def approve_automatically(recruitment: Recruitment, submissions: list[Submission]) -> None:
    """`submissions` only says whether there is anything to do, which saves taking the lock."""
    if not (recruitment.auto_approve and APPROVAL in payable(recruitment, submissions)):
        return
    with transaction.atomic():
        lock_study(recruitment.pk)
        recruitment = budget.required(recruitment.link.study)
        failed = Transfer.objects.filter(payout__study=recruitment.pk, state=Transfer.State.FAILED)
        lately = failed.filter(payout__kind=APPROVAL, payout__voided_at__gt=timezone.now() - _AFTER_A_REFUSAL)
        if recruitment.auto_approve and not (lately.exists() or ledger.is_held(recruitment.link.study)):
            due = payable(recruitment, pay_states(recruitment.link.study)).get(APPROVAL, [])
            _issue(recruitment, APPROVAL, recruitment.reward, due, by=None, automatic=True)


def _issue(
    recruitment: Recruitment,
    kind: str,
    amount: Decimal,
    due: list[ledger.Due],
    *,
    by: User | None,
    automatic: bool = False,
) -> list[Transfer]:
    budget.require_same_currency(recruitment)
    study, batch = recruitment.link.study, Batch(kind, recruitment.link.prolific_id)
    payouts = [ledger.record(study, batch, amount, by, part) for part in _lists(due)]
    transfers = [Transfer.objects.create(payout=payout, automatic=automatic) for payout in payouts]
    if kind in budget.BONUSES:
        budget.require_within(recruitment, "These bonuses")
    return transfers


def _lists(due: list[ledger.Due]) -> Iterator[list[ledger.Due]]:
    """Parts that each fit one request. A submission's payments stay together."""
    by_submission = defaultdict(list)
    for submission, pay in due:
        by_submission[submission.id].append((submission, pay))
    groups = list(by_submission.values())
    for start in range(0, len(groups), terms.LONGEST_LIST):
        yield [one for group in groups[start : start + terms.LONGEST_LIST] for one in group]
