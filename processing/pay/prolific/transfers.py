"""Sending what the ledger holds, and reading back what Prolific has paid.

A payment is `confirmed` once Prolific shows it. One that is sure not to have been made is struck out, and
so is due again. Anything between stays in the ledger, where it keeps files and the API from paying it.
"""

from collections import defaultdict
from datetime import timedelta
from decimal import Decimal

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet, Sum
from django.utils import timezone

from collector.locks import lock_study
from collector.models import ProlificSubmission, Study
from processing.models import Payment, Payout, Recruitment, Transfer
from processing.pay import ledger
from processing.pay.prolific import budget, mirror, terms
from processing.pay.prolific.client import NotTaken, Prolific, Refused
from salitrace.errors import InputError
from salitrace.support.reporting import counted

State, Listed = Transfer.State, ProlificSubmission.State
# Prolific pays "within minutes". What it does not show after this long needs a person.
PATIENCE = timedelta(hours=1)


def of_study(study_id: int) -> QuerySet[Transfer]:
    return Transfer.objects.filter(payout__study=study_id).select_related("payout").order_by("pk")


def advance(prolific: Prolific, recruitment: Recruitment) -> None:
    """Call it after the list of submissions has been read."""
    unsettled = of_study(recruitment.pk).filter(state__in=Transfer.UNSETTLED)
    for transfer in unsettled.exclude(state=State.QUEUED):
        _read_back(prolific, transfer)
    if ledger.is_held(recruitment.link.study):
        return
    for transfer in unsettled.filter(payout__kind=Payout.Kind.APPROVAL):
        _approve(prolific, transfer)
    if not _bonuses_on_their_way(recruitment.pk) and (
        first := unsettled.filter(payout__kind__in=budget.BONUSES).first()
    ):
        _pay_bonuses(prolific, recruitment, first)


def _bonuses_on_their_way(study_id: int) -> bool:
    """Lists go one at a time. Otherwise one's bonus could be read back as another's."""
    return (
        of_study(study_id)
        .filter(payout__kind__in=budget.BONUSES, state__in=(State.SENT, State.DOUBT))
        .exclude(sent_at=None)
        .exists()
    )


def _amounts(transfer: Transfer) -> dict[str, Decimal]:
    amounts: dict[str, Decimal] = defaultdict(Decimal)
    for submission in transfer.open_payments().order_by("pk").values_list("submission_id", flat=True):
        amounts[submission] += transfer.payout.amount
    return amounts


def _still(transfer: Transfer, *states: str) -> bool:
    """Take the lock, and say whether the transfer is in one of these states now."""
    lock_study(transfer.payout.study_id)
    transfer.refresh_from_db(fields=["state", "sent_at", "remark", "cost"])
    return transfer.state in states


def _strike(transfer: Transfer, payments: QuerySet[Payment], why: str) -> None:
    if count := payments.update(void=True):
        transfer.remark = f"{transfer.remark} {counted(count, 'payment')} not made. {why}".strip()


def _strike_erased(transfer: Transfer) -> None:
    erased = Payment.objects.filter(payout=transfer.pk, void=False, submission_id="")
    _strike(transfer, erased, "Erased before it was sent.")


def _conclude(transfer: Transfer) -> None:
    """Save it under the lock, as settled if no payment of it is open."""
    if not transfer.open_payments().exists():
        payout = Payout.objects.filter(pk=transfer.pk)
        if Payment.objects.filter(payout=transfer.pk, void=False).exists():
            transfer.state = State.DONE
            payout.update(delivered_at=timezone.now())
        else:
            transfer.state = State.FAILED
            payout.update(
                voided_at=timezone.now(), voided_by=transfer.settled_by, void_reason=transfer.remark
            )
    transfer.save()


@transaction.atomic
def _fail(transfer: Transfer, state: str, why: str) -> None:
    if _still(transfer, state):
        if state == State.QUEUED:
            _strike_erased(transfer)
        _strike(transfer, transfer.open_payments(), why)
        _conclude(transfer)


def _listed_as(transfer: Transfer, *states: str) -> QuerySet[Payment]:
    rows = ProlificSubmission.objects.filter(study=transfer.payout.study_id, state__in=states)
    return transfer.open_payments().filter(submission_id__in=rows.values("submission_id"))


def _note_approvals(transfer: Transfer) -> None:
    _listed_as(transfer, Listed.APPROVED).update(confirmed=True)
    gone = _listed_as(transfer, Listed.RELEASED, Listed.SCREENED_OUT)
    _strike(transfer, gone, "Returned, rejected or timed out before the approval.")


def _approve(prolific: Prolific, transfer: Transfer) -> None:
    """An approval pays once however often it is sent, so it is sent at each poll until it shows."""
    with transaction.atomic():
        if not _still(transfer, State.QUEUED, State.SENT):
            return
        first_time = transfer.state == State.QUEUED
        if first_time:
            _strike_erased(transfer)
        _note_approvals(transfer)
        transfer.state, transfer.sent_at = State.SENT, transfer.sent_at or timezone.now()
        _conclude(transfer)
        ids = list(_listed_as(transfer, Listed.HANDED_IN).values_list("submission_id", flat=True))
    try:
        if ids:
            prolific.approve(ids)
    except Refused as refusal:
        # A repeat may be refused just because the first is being carried out.
        if not first_time:
            raise
        _fail(transfer, State.SENT, str(refusal))


def _pay_bonuses(prolific: Prolific, recruitment: Recruitment, transfer: Transfer) -> None:
    try:
        before = {one: sum(prolific.bonuses_of(one), Decimal(0)) for one in _amounts(transfer)}
        if not (amounts := _without_those_paid_elsewhere(transfer, before)):
            return None
        quote = prolific.quote_bonuses(recruitment.link.prolific_id, amounts)
    except Refused as refusal:
        return _fail(transfer, State.QUEUED, str(refusal))
    try:
        if not _record_attempt(transfer, quote, amounts, before):
            return None
    except InputError as error:
        return _fail(transfer, State.QUEUED, str(error))
    # From here on, a kill or a lost answer leaves it as sent. Only reading back, or a person, ends that.
    try:
        prolific.pay_bonuses(quote.id)
    except Refused as refusal:
        _fail(transfer, State.SENT, str(refusal))
    except NotTaken:
        untaken = Transfer.objects.filter(pk=transfer.pk, state=State.SENT)
        untaken.update(state=State.QUEUED, sent_at=None, cost=None)
        raise


@transaction.atomic
def _without_those_paid_elsewhere(transfer: Transfer, shown: dict[str, Decimal]) -> dict[str, Decimal]:
    """The amounts to send. Prolific can show bonuses that the ledger lacks, as after a restore."""
    if not _still(transfer, State.QUEUED):
        return {}
    _strike_erased(transfer)
    amounts = _amounts(transfer)
    earlier = Payment.objects.filter(
        payout__study=transfer.payout.study_id,
        payout__kind__in=budget.BONUSES,
        payout__delivered_at__isnull=False,
        submission_id__in=amounts,
        void=False,
    )
    known = dict(earlier.values_list("submission_id").annotate(Sum("payout__amount")))
    unexplained = {one: shown[one] - known.get(one, 0) for one in amounts}
    suspect = []
    for pk, submission in transfer.open_payments().order_by("pk").values_list("pk", "submission_id"):
        if unexplained[submission] >= transfer.payout.amount:
            unexplained[submission] -= transfer.payout.amount
            suspect.append(pk)
    if suspect:
        _hold_back(transfer, suspect)
    _conclude(transfer)
    return _amounts(transfer) if transfer.state == State.QUEUED else {}


def _hold_back(transfer: Transfer, payment_ids: list[int]) -> None:
    """Put these in doubt, unsent. Struck out, they would be due again, and a file would pay them twice."""
    if transfer.open_payments().count() == len(payment_ids):
        transfer.state = State.DOUBT
        return
    payout = Payout.objects.get(pk=transfer.pk)
    payout.pk = None  # so that saving makes a copy
    payout.save()
    Payment.objects.filter(pk__in=payment_ids).update(payout=payout)
    held = Transfer.objects.create(payout=payout, state=State.DOUBT)
    transfer.remark = f"{transfer.remark} Transfer {held.pk} holds back {len(payment_ids)} more.".strip()


@transaction.atomic
def _record_attempt(
    transfer: Transfer, quote: terms.Quote, amounts: dict[str, Decimal], before: dict[str, Decimal]
) -> bool:
    """Whether this call has won the one attempt."""
    study = transfer.payout.study
    if not _still(transfer, State.QUEUED) or _bonuses_on_their_way(study.pk) or _amounts(transfer) != amounts:
        return False
    total = sum(amounts.values())
    if quote.amount is not None and terms.from_pence(quote.amount) != total:
        raise InputError(f"Prolific would have paid {terms.from_pence(quote.amount)} in place of {total}.")
    for submission in amounts:
        transfer.open_payments().filter(submission_id=submission).update(bonuses_before=before[submission])
    transfer.state, transfer.sent_at = State.SENT, timezone.now()
    transfer.bonus_id, transfer.cost = quote.id, terms.from_pence(quote.total_amount)
    transfer.save()
    budget.require_within(budget.required(study), "These bonuses")
    return True


def _read_back(prolific: Prolific, transfer: Transfer) -> None:
    paid = []
    if transfer.payout.kind in budget.BONUSES and transfer.sent_at:
        before = dict(transfer.open_payments().values_list("submission_id", "bonuses_before"))
        for submission, amount in _amounts(transfer).items():
            shown = prolific.bonuses_of(submission)
            added = sum(shown) - before.get(submission, 0)
            # A larger bonus from a file, or one paid by hand, is no proof of this one.
            if added == amount or (added > amount and amount in shown):
                paid.append(submission)
    with transaction.atomic():
        if not _still(transfer, State.SENT, State.DOUBT):
            return
        if transfer.payout.kind == Payout.Kind.APPROVAL:
            _note_approvals(transfer)
        transfer.open_payments().filter(submission_id__in=paid).update(confirmed=True)
        if transfer.sent_at and transfer.sent_at < timezone.now() - PATIENCE:
            transfer.state = State.DOUBT
        _conclude(transfer)


def _find(study: Study, number: int) -> Transfer:
    if transfer := of_study(study.pk).filter(pk=number).first():
        return transfer
    raise InputError(f"Study {study} has no transfer {number}.")


@transaction.atomic
def cancel(study: Study, number: int, *, by: User | None) -> None:
    """Take back a transfer that has not been sent."""
    transfer = _find(study, number)
    if not _still(transfer, State.QUEUED):
        raise InputError(f"{transfer} cannot be cancelled. It is now: {transfer.get_state_display()}.")
    transfer.settled_by = by
    _fail(transfer, State.QUEUED, "Cancelled.")


def settle(study: Study, number: int, *, paid: bool, by: User | None) -> Transfer:
    """A person's word on the payments in doubt. Prolific is asked once more, and what it shows goes first."""
    transfer = _find(study, number)
    if transfer.state != State.DOUBT:
        raise InputError(f"{transfer} is not in doubt. It is now: {transfer.get_state_display()}.")
    with Prolific() as prolific:
        if transfer.payout.kind == Payout.Kind.APPROVAL:
            mirror.read_submissions(prolific, budget.required(study).link)
        _read_back(prolific, transfer)
    with transaction.atomic():
        if _still(transfer, State.DOUBT):
            transfer.settled_by = by
            if paid:
                transfer.open_payments().update(confirmed=True)
                transfer.remark = f"{transfer.remark} Counted as paid on a person's word.".strip()
            else:
                why = "Prolific never showed them." if transfer.sent_at else "A file can pay them."
                _strike(transfer, transfer.open_payments(), why)
            _conclude(transfer)
    return transfer
