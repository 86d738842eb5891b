"""Issuing what is due as a payout, and voiding one. Both hold the study's lock, so nothing is paid twice."""

from collections import defaultdict
from collections.abc import Collection
from decimal import Decimal

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from collector.locks import lock_study
from collector.models import Study
from processing.models import Payment, Payout
from processing.pay.facts import payee_hash, submission_hash
from processing.pay.prolific import budget
from processing.pay.rules import pay_states
from processing.pay.states import Batch, SessionPay, Submission
from processing.storage import restore_note
from salitrace.errors import InputError

Due = tuple[Submission, SessionPay]


def dues(submissions: list[Submission]) -> dict[Batch, list[Due]]:
    """What each payout would hold if it were issued now."""
    batches = defaultdict(list)
    for submission in submissions:
        # The table of codes is one for all platforms.
        platform_study = submission.platform_study if submission.fits_prolifics_lists else ""
        by_submission = submission.by_submission
        for pay in submission.sessions:
            for kind in pay.due:
                batches[kind, platform_study, by_submission].append((submission, pay))
    in_order = sorted(batches, key=lambda batch: (Payout.Kind.values.index(batch[0]), batch))
    return {Batch(*batch): batches[batch] for batch in in_order}


def is_held(study: Study) -> bool:
    # A site that was running meanwhile must not pay from a restore that was cut short.
    return restore_note().exists() or study.restores.holding_pay().exists()


def require_not_held(study: Study) -> None:
    if is_held(study):
        raise InputError(
            "Pay is held, since the study was restored from a backup. "
            "On the Pay tab, record what was paid after that backup, and release it."
        )


def due_in(study: Study, batch: Batch) -> list[Due]:
    require_not_held(study)
    if found := dues(pay_states(study)).get(batch):
        return found
    raise InputError("Nobody is due. Files that were issued before are listed below.")


@transaction.atomic
def issue(
    study: Study, batch: Batch, amount: Decimal, by: User | None, session_ids: Collection[int] | None = None
) -> Payout:
    """Record a payout for all who are due, or for just the sessions whose total a person has confirmed."""
    lock_study(study.pk)
    study.refresh_from_db(fields=["sessions_per_worker", "currency"])
    due = due_in(study, batch)
    payout = record(study, batch, amount, by, due if session_ids is None else as_confirmed(due, session_ids))
    recruitment = budget.recruitment_of(study) if settings.PROLIFIC_TOKEN else None
    if recruitment and batch.kind in budget.BONUSES and batch.platform_study == recruitment.link.prolific_id:
        budget.require_within(recruitment, "These bonuses")
    return payout


def as_confirmed(due: list[Due], session_ids: Collection[int]) -> list[Due]:
    """Just those whose total a person has seen, all of which must still be due."""
    confirmed = set(session_ids)
    due = [(submission, pay) for submission, pay in due if pay.session.pk in confirmed]
    if len(due) < len(confirmed) or not due:
        raise InputError(
            f"Nothing was issued: of the {len(confirmed)} payments that you were shown, "
            f"only {len(due)} would be made now. Look at the total again."
        )
    return due


def record(study: Study, batch: Batch, amount: Decimal, by: User | None, due: list[Due]) -> Payout:
    """Call it under the same lock under which `due` was worked out."""
    payout = Payout.objects.create(
        study=study, amount=amount, currency=study.currency, by=by, **batch._asdict()
    )
    Payment.objects.bulk_create(_payment(payout, submission, pay) for submission, pay in due)
    return payout


def _payment(payout: Payout, submission: Submission, pay: SessionPay) -> Payment:
    person = submission.person
    return Payment(
        payout=payout,
        session_id=pay.session.pk,
        purpose=pay.due[payout.kind],
        # Prolific's ids are in the normal form already. Another platform may mind the capitals.
        worker_id=person.worker_id if payout.kind == Payout.Kind.CODES else person.crowd_id,
        submission_id=submission.id,
        code=pay.session.code,
        payee=payee_hash(payout.study, person.crowd_id),
        submission_hash=submission_hash(payout.study, submission.id) if submission.prolific else "",
    )


def _require_file(payout: Payout) -> None:
    if payout.is_transfer:
        raise InputError(
            f"Transfer {payout.pk} goes through Prolific's API, and is no file. See the Prolific page."
        )


@transaction.atomic
def deliver(payout: Payout) -> None:
    """Note that the payout is leaving the site. From then on it may have been paid."""
    _require_file(payout)
    lock_study(payout.study_id)
    Payout.objects.filter(pk=payout.pk, delivered_at=None, voided_at=None).update(delivered_at=timezone.now())
    payout.refresh_from_db()


@transaction.atomic
def void(payout: Payout, *, by: User | None, why: str, unpaid: bool = False) -> None:
    """Strike a payout out, so that its payments are due again. It stays on record.

    One that may have left the site needs `unpaid`: a person's word that the platform has paid none of it.
    """
    _require_file(payout)
    lock_study(payout.study_id)
    payout.refresh_from_db()
    if payout.voided_at:
        raise InputError(f"File {payout.pk} was voided already, by {payout.voided_by or 'a former admin'}.")
    if not why.strip():
        raise InputError("Say why the file is voided.")
    if payout.may_be_delivered and not unpaid:
        raise InputError(
            f"File {payout.pk} may have been given to the platform. Confirm that none of it was paid."
        )
    payout.voided_at, payout.voided_by, payout.void_reason = timezone.now(), by, why
    payout.save(update_fields=["voided_at", "voided_by", "void_reason"])
    payout.payments.update(void=True)


def approvals_in_files(study: Study) -> QuerySet[Payment]:
    """A file only asks for these. One whose submission ends unapproved is made void, alone."""
    files = study.payouts.filter(kind=Payout.Kind.APPROVAL, transfer=None)
    return Payment.objects.filter(payout__in=files, void=False, session__isnull=False)
