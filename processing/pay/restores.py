"""After a restore the ledger lacks what was paid since the backup, so nothing is paid until it is mended."""

import re
from decimal import Decimal

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from collector.locks import lock_study
from collector.models import Session, Study
from collector.worker_ids import normal_form
from processing.models import Payout, Restore
from processing.pay import ledger
from processing.pay.rules import pay_states
from processing.pay.states import Batch, SessionPay, Submission
from salitrace.errors import InputError


def hold_pay() -> None:
    """Of each study that has anyone to pay."""
    studies = Study.objects.filter(pk__in=Session.objects.filter(kind=Session.Kind.CROWD).values("study"))
    Restore.objects.bulk_create(Restore(study=study) for study in studies)


@transaction.atomic
def record_as_paid(study: Study, batch: Batch, amount: Decimal, listing: str, *, by: User | None) -> Payout:
    """Enter payments that the ledger has lost. `listing` names them, as the file that paid them did."""
    lock_study(study.pk)
    if not ledger.is_held(study):
        raise InputError("Pay is no longer held, so nothing was recorded.")
    named = {normal_form(cell.strip('" ')) for cell in re.split(r"[,;\t\r\n]", listing)} - {""}
    due = ledger.dues(pay_states(study)).get(batch, [])
    paid = [(submission, pay) for submission, pay in due if named & _names(submission, pay)]
    if not paid:
        raise InputError("None of those is among these payments, so nothing was recorded.")
    payout = ledger.record(study, batch, amount, by, paid)
    ledger.deliver(payout)
    return payout


def _names(submission: Submission, pay: SessionPay) -> set[str]:
    code = "" if pay.session.shared_code else pay.session.code
    return {submission.person.crowd_id, normal_form(submission.id), normal_form(code)}


@transaction.atomic
def release(study: Study, *, by: User | None) -> None:
    """A person's word that the ledger is whole again."""
    lock_study(study.pk)
    study.restores.holding_pay().update(released_at=timezone.now(), released_by=by)
