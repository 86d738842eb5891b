"""After a restore the ledger lacks what was paid since the backup, so nothing is paid until it is mended."""

import re
from dataclasses import dataclass
from decimal import Decimal

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from collector.locks import lock_study
from collector.models import Session, Study
from collector.worker_ids import normal_form
from processing.models import Payout, Restore
from processing.pay import files, ledger
from processing.pay.rules import pay_states
from processing.pay.states import Batch, SessionPay, Submission
from processing.storage import restore_note
from salitrace.errors import InputError

_AMOUNT = re.compile(r"[0-9]+\.[0-9]{1,2}")


@dataclass(frozen=True)
class Recorded:
    payout: Payout
    unmatched: list[str]  # as they were typed


def hold_pay() -> None:
    """Of each study that has anyone to pay."""
    studies = Study.objects.filter(pk__in=Session.objects.filter(kind=Session.Kind.CROWD).values("study"))
    Restore.objects.bulk_create(Restore(study=study) for study in studies)


@transaction.atomic
def record_as_paid(study: Study, batch: Batch, amount: Decimal, listing: str, *, by: User | None) -> Recorded:
    """Enter payments that the ledger has lost. `listing` names them, as the file that paid them did."""
    lock_study(study.pk)
    if not ledger.is_held(study):
        raise InputError("Pay is no longer held, so nothing was recorded.")
    submissions = pay_states(study)
    known = {name for one in submissions for pay in one.sessions for name in _names(one, pay)}
    entries = _entries(listing, known)
    due = ledger.dues(submissions).get(batch, [])
    paid = [(submission, pay) for submission, pay in due if entries.keys() & _names(submission, pay)]
    if not paid:
        raise InputError("None of those is among these payments, so nothing was recorded.")
    payout = ledger.record(study, batch, amount, by, paid)
    ledger.deliver(payout)
    # A table of codes also has headings, a currency and perhaps a shared code.
    understood = {*files.CODES_HEADINGS, normal_form(study.currency)}
    for submission, pay in paid:
        understood |= {*_names(submission, pay), normal_form(pay.session.code)}
    unmatched = [typed for name, typed in entries.items() if name not in understood]
    return Recorded(payout, [typed for typed in unmatched if not _AMOUNT.fullmatch(typed)])


def _entries(listing: str, known: set[str]) -> dict[str, str]:
    """Each as it was typed, by its normal form. Spaces separate entries, except within a known id."""
    entries = {}
    for cell in re.split(r"[,;\t\r\n]", listing.replace('"', "")):
        for typed in [cell.strip()] if normal_form(cell) in known else cell.split():
            entries[normal_form(typed)] = typed
    entries.pop("", None)
    return entries


def _names(submission: Submission, pay: SessionPay) -> set[str]:
    code = "" if pay.session.shared_code else pay.session.code
    return {submission.person.crowd_id, normal_form(submission.id), normal_form(code)}


@transaction.atomic
def release(study: Study, *, by: User | None) -> None:
    """A person's word that the ledger is whole again."""
    if restore_note().exists():
        raise InputError("A restore was cut short. Run that `restore` again first.")
    lock_study(study.pk)
    study.restores.holding_pay().update(released_at=timezone.now(), released_by=by)
