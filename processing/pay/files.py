"""A payout as the file that its platform takes."""

from processing.models import Payout
from processing.tables.write import csv_lines


def file_name(payout: Payout) -> str:
    extension = "txt" if payout.kind == Payout.Kind.APPROVAL else "csv"
    return f"{payout.study}-{payout.kind}-{payout.pk}.{extension}"


def content(payout: Payout) -> str:
    """The same each time, less the people who have been erased since."""
    payments = payout.payments.filter(session__isnull=False).order_by("pk")
    rows = payments.values_list("session__participant__worker_id", "session__code")
    if payout.kind == Payout.Kind.CODES:
        table = ([worker, code, payout.amount, payout.currency] for worker, code in rows)
        return "".join(csv_lines([["participant", "code", "amount", "currency"], *table]))
    if payout.kind == Payout.Kind.APPROVAL:
        return "".join(f"{worker}\n" for worker in dict.fromkeys(worker for worker, _ in rows))
    return "".join(f"{worker},{payout.amount:.2f}\n" for worker, _ in rows)
