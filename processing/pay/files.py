"""A payout as the file that its platform takes. It is written from the payments alone, so it never changes.

The exceptions are an erasure, which takes the person's entries out, and an approval whose submission has
ended unapproved, which may be paid as a bonus instead. The file's name then says so.
Version 1 has one line for each payment. Version 2 joins approvals with commas, as Prolific asks, and adds up
the bonuses of one id, since Prolific does not say what it makes of an id that is repeated.
"""

from collections import Counter

from processing.models import Payout
from salitrace.support.write import csv_lines

CODES_HEADINGS = ["participant", "code", "amount", "currency"]


def file_name(payout: Payout) -> str:
    parts = ["VOID"] if payout.voided_at else []
    parts += [str(payout.study), payout.kind, str(payout.pk)]
    if payout.platform_study:
        parts.append(f"for-{payout.platform_study[:40]}")
    if erased := payout.payments.filter(session=None).count():
        parts.append(f"less-{erased}-erased")
    if not payout.voided_at and (ended := payout.payments.filter(void=True).exclude(session=None).count()):
        parts.append(f"less-{ended}-returned")
    return "-".join(parts) + (".txt" if payout.kind == Payout.Kind.APPROVAL else ".csv")


def content(payout: Payout) -> str:
    payments = payout.payments.filter(session__isnull=False).order_by("pk")
    if not payout.voided_at:
        payments = payments.filter(void=False)
    if payout.kind == Payout.Kind.CODES:
        rows = ([*row, payout.amount, payout.currency] for row in payments.values_list("worker_id", "code"))
        return "".join(csv_lines([CODES_HEADINGS, *rows]))
    ids = list(payments.values_list("submission_id" if payout.by_submission else "worker_id", flat=True))
    if payout.kind == Payout.Kind.APPROVAL:
        if payout.version == 1:
            return "".join(f"{one}\n" for one in dict.fromkeys(ids))
        return ",".join(dict.fromkeys(ids))
    if payout.version == 1:
        return "".join(f"{one},{payout.amount:.2f}\n" for one in ids)
    return "".join(f"{one},{count * payout.amount:.2f}\n" for one, count in Counter(ids).items())
