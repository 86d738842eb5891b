"""Each action of `salitrace prolific`, against the stand-in."""

from decimal import Decimal

from benchmarks.features.measuring import run_command
from benchmarks.features.table import Table
from collector.models import Study
from processing.models import Payout, Transfer
from processing.pay.prolific import budget, paying, polling, returns, transfers
from processing.pay.rules import pay_states

BUDGET, BONUS = 100_000, Decimal("0.10")


def _act(table: Table, study: Study, action: str, *flags: object, name: str = "") -> None:
    run_command(table, name or f"prolific {action}", "prolific", action, *flags, "--study", study)


def create(table: Table, study: Study) -> None:
    _act(table, study, "create", "--budget", BUDGET)


def publish(table: Table, study: Study) -> None:
    _act(table, study, "publish", "--confirm", f"{budget.spending(budget.required(study)).committed:.2f}")


def steer(table: Table, study: Study) -> None:
    _act(table, study, "poll")
    _act(table, study, "poll", name="prolific poll, again")
    _act(table, study, "status")
    _act(table, study, "check")
    _act(table, study, "set", "--step", 100)
    _act(table, study, "pause")
    _act(table, study, "resume")


def pay(table: Table, study: Study) -> None:
    approvals = paying.bill(study, Payout.Kind.APPROVAL, budget.required(study).reward)
    _act(table, study, "approve", "--confirm", f"{approvals.total:.2f}")
    bill = paying.bill(study, Payout.Kind.SCREENING, BONUS)
    # A transfer can be cancelled only before a poll has sent it, and the command that pays also polls.
    (transfer,) = paying.confirm(study, bill.kind, BONUS, bill.session_ids[:1], by=None)
    _act(table, study, "settle", "--transfer", transfer.pk, "--outcome", "cancel")
    _act(table, study, "bonus", "--kind", bill.kind, "--amount", BONUS, "--confirm", f"{bill.total:.2f}")
    unwanted = [one for one in returns.unwanted(study, pay_states(study)) if one.may_be_asked]
    _act(table, study, "returns", "--confirm", len(unwanted))
    # Each poll sends one list of bonuses, and the next reads it back.
    for _ in range(transfers.of_study(study.pk).filter(state__in=Transfer.UNSETTLED).count() + 1):
        polling.poll(study.pk)


def relink(table: Table, study: Study) -> None:
    remote = budget.required(study).link.prolific_id
    _act(table, study, "unlink", "--confirm", remote)
    _act(table, study, "link", "--id", remote, "--budget", BUDGET)
