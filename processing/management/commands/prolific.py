from argparse import ArgumentParser, BooleanOptionalAction, RawDescriptionHelpFormatter
from contextlib import suppress
from dataclasses import asdict
from decimal import Decimal, InvalidOperation
from typing import Any

from django.core.management.base import DjangoHelpFormatter

from collector.models import Study
from processing.console.pages import cleaned
from processing.console.prolific_forms import DraftForm, LinkForm, PayForm
from processing.management.base import positive
from processing.management.study import StudyCommand, console_page
from processing.models import Recruitment, Transfer
from processing.operations.status import not_ready
from processing.pay.prolific import budget, linking, paying, polling, returns, summary, transfers
from processing.pay.prolific.client import require_token
from processing.pay.rules import pay_states
from salitrace.errors import InputError
from salitrace.support.reporting import counted
from salitrace.support.write import csv_lines

# Each action: what it does, and the flags that it takes.
_ACTIONS = {
    "status": ("show where things stand", ""),
    "create": ("make a draft", "budget reward minutes description screen_out_reward project signed"),
    "link": ("take over an existing study", "id budget"),
    "publish": ("publish the draft", "confirm"),
    "set": ("change the limits", " ".join(Recruitment.OPTIONS)),
    "pause": ("let nobody new in", ""),
    "resume": ("end a pause", ""),
    "poll": ("read Prolific's list and do what is due, as a worker does", ""),
    "check": ("print the list check's findings as CSV", ""),
    "approve": ("approve payable work", "confirm"),
    "bonus": ("pay bonuses", "kind amount confirm"),
    "returns": ("ask for returns", "confirm"),
    "settle": ("cancel a transfer, or settle one that is in doubt", "transfer outcome"),
    "unlink": ("stop running the study from here", "confirm"),
}
_NEEDED = {
    "create": ("budget",),
    "link": ("id", "budget"),
    "bonus": ("kind", "amount"),
    "settle": ("transfer", "outcome"),
}
_FLAGS: dict[str, dict[str, Any]] = {
    "id": {"help": "the study's id or address on Prolific"},
    "budget": {"help": "the most to spend, with fees"},
    "reward": {"help": "for a session (default: pay_per_session)"},
    "minutes": {"help": "how long a session takes (default: worked out from the clips)"},
    "description": {"help": "what people read before they start"},
    "screen_out_reward": {"help": "what Prolific pays the screened out, if the workspace can"},
    "project": {"help": "the id of a project on Prolific"},
    "signed": {"action": BooleanOptionalAction, "help": "have Prolific sign each link"},
    "at_once": {"help": "the most people who work at the same time"},
    "step": {"help": "the most places to buy at a time"},
    "patience_hours": {"help": "how long to wait for a return"},
    "auto_approve": {"action": BooleanOptionalAction, "help": "approve payable work without asking"},
    "kind": {"choices": [kind.value for kind in budget.BONUSES], "help": "of bonus"},
    "amount": {"help": "of each bonus"},
    "transfer": {"type": positive, "help": "its number"},
    "outcome": {"choices": ["cancel", "paid", "unpaid"], "help": "of the transfer"},
    "confirm": {"help": "the figure that the action printed when it was run without this"},
}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _actions_help() -> str:
    lines = ["actions:"]
    for name, (does, flags) in _ACTIONS.items():
        lines.append(f"  {name:9}{does}")
        if flags:
            lines.append(" " * 13 + " ".join(map(_flag, flags.split())))
    return "\n".join(lines)


class _Formatter(DjangoHelpFormatter, RawDescriptionHelpFormatter):
    """Keeps the lines of the list of actions."""


def _is_same(typed: str, figure: str) -> bool:
    """31.5 is 31.50. An id is no number."""
    with suppress(InvalidOperation):
        return Decimal(typed) == Decimal(figure)
    return typed == figure


class Command(StudyCommand):
    help = "Run a study through Prolific's API, as the console's Prolific page does."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.usage = "%(prog)s ACTION [--study NAME] [its options]"
        parser.description, parser.formatter_class = f"{self.help}\n\n{_actions_help()}", _Formatter
        parser.add_argument("action", choices=_ACTIONS, metavar="ACTION", help="one of the above")
        for name, details in _FLAGS.items():
            parser.add_argument(_flag(name), **details)

    def run(self, study: Study, action: str, **options: Any) -> None:
        given = {name: options[name] for name in _FLAGS if options[name] is not None}
        if stray := sorted(set(given) - set(_ACTIONS[action][1].split())):
            raise InputError(f"`prolific {action}` does not take {_flag(stray[0])}.")
        if missing := [_flag(name) for name in _NEEDED.get(action, ()) if not given.get(name)]:
            raise InputError(f"`prolific {action}` needs {' and '.join(missing)}.")
        require_token()
        getattr(self, f"_{action}")(study, **given)

    def _status(self, study: Study) -> None:
        self.stdout.write(summary.in_words(budget.required(study)))
        self.stdout.write(f"In the console: {console_page(study, 'prolific')}")

    def _create(self, study: Study, **given: Any) -> None:
        asked = cleaned(DraftForm(asdict(linking.usual_offer(study)) | given))
        limit = asked.pop("budget")
        linking.create(study, linking.Offer(**asked), budget=limit)
        self._status(study)

    def _link(self, study: Study, **given: Any) -> None:
        linking.link(study, **cleaned(LinkForm({"id_or_address": given["id"], **given})))
        self._poll(study)

    def _publish(self, study: Study, confirm: str = "") -> None:
        recruitment = linking.refreshed(study)
        for line in not_ready(study):  # the refusal does not say which it is
            self.stdout.write(line)
        linking.require_publishable(recruitment)
        cost = budget.spending(recruitment).committed
        if not confirm:
            self._status(study)
        if self._confirmed(confirm, f"{cost:.2f}", "publish, and buy more places up to the budget"):
            linking.publish(study, cost, recruitment.budget)
            self._status(study)
            self.stdout.write("The study is published. Keep a worker running, which polls Prolific.")

    def _set(self, study: Study, **given: Any) -> None:
        linking.change(study, **given)
        self._poll(study)

    def _pause(self, study: Study) -> None:
        linking.pause(study)
        self._poll(study)

    def _resume(self, study: Study) -> None:
        linking.resume(study)
        self._poll(study)

    def _poll(self, study: Study) -> None:
        polling.poll(study.pk)
        self._status(study)
        if problem := budget.required(study).problem:
            raise InputError(f"{problem} The next poll does what is left.")

    def _check(self, study: Study) -> None:
        report = polling.findings(budget.required(study), pay_states(study))
        self.stdout.write("".join(csv_lines(report.table())), ending="")

    def _approve(self, study: Study, confirm: str = "") -> None:
        self._pay(study, paying.APPROVAL, budget.required(study).reward, confirm)

    def _bonus(self, study: Study, confirm: str = "", **given: Any) -> None:
        self._pay(study, **cleaned(PayForm(given)), confirm=confirm)

    def _pay(self, study: Study, kind: str, amount: Decimal, confirm: str) -> None:
        bill = paying.bill(study, kind, amount)
        self.stdout.write(
            f"{counted(len(bill.session_ids), 'payment')} of {amount:.2f}: "
            f"{bill.total:.2f} {study.currency}, and about {bill.with_fees:.2f} with fees."
        )
        if bill.is_high:
            self.stdout.write("Each is more than a whole session's reward. For fifty pence, give 0.50.")
        if self._confirmed(confirm, f"{bill.total:.2f}", "pay"):
            paying.confirm(study, kind, amount, bill.session_ids, by=None)
            self._poll(study)

    def _returns(self, study: Study, confirm: str = "") -> None:
        budget.required(study)
        if not (askable := [one for one in returns.unwanted(study, pay_states(study)) if one.may_be_asked]):
            raise InputError("Nobody is to be asked for a return.")
        for one in askable:
            self.stdout.write(f"{one.participant_id}: {one.reason}")
        if self._confirmed(confirm, str(len(askable)), "ask them"):
            returns.request(study, {one.pk: one.reason for one in askable})
            self._poll(study)

    def _settle(self, study: Study, transfer: int, outcome: str) -> None:
        if outcome == "cancel":
            transfers.cancel(study, transfer, by=None)
        else:
            transfers.settle(study, transfer, paid=outcome == "paid", by=None)
        settled = Transfer.objects.get(pk=transfer)
        self.stdout.write(f"{settled}: {settled.get_state_display()}. {settled.remark}")

    def _unlink(self, study: Study, confirm: str = "") -> None:
        if self._confirmed(confirm, budget.required(study).link.prolific_id, "unlink"):
            linking.unlink(study)
            self.stdout.write("The study is no longer linked. It stays on Prolific as it was.")

    def _confirmed(self, given: str, figure: str, deed: str) -> bool:
        if not given:
            self.stdout.write(f"To {deed}, run this again with --confirm {figure}")
        elif not _is_same(given, figure):
            raise InputError(f"Nothing was done: you confirmed {given}, and it is {figure} now.")
        return bool(given)
