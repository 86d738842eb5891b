from decimal import Decimal

import pytest
from django.core.management import CommandError
from django.urls import reverse

from processing.pay import restores
from processing.pay.prolific import budget, linking
from processing.quality.validation import analysis, stored
from tests.processing.pay.prolific.conftest import Run
from tests.processing.pay.prolific.test_prolific_contract_pages import command


def test_missing_flags_are_named(study):
    with pytest.raises(CommandError, match="`prolific link` needs --id and --budget"):
        command("link")


def test_a_figure_is_confirmed_by_its_value(stand_in, study):
    Run(stand_in, study)
    for wrong in ("28.01", "yes", "snan"):
        with pytest.raises(CommandError, match="it is 28.00 now"):
            command("publish", "--confirm", wrong)
    printed = command("publish", "--confirm=28")
    assert f"/studies/{study}/prolific/" in printed
    assert "unpublished" not in printed
    assert budget.required(study).link.published


def test_status_calls_a_bonus_optional_and_counts_decisions_once(run):
    run.work()
    run.work(status="excluded", payable=False)
    assert run.poll().findings == {"undecided": 1}
    lines = command("status").splitlines()
    assert [line for line in lines if "decision" in line] == ["Needing a decision on pay: 1"]
    assert [line.split(":")[0] for line in lines if "(approval)" in line or "(reward)" in line] == [
        "Due",
        "Optional",
    ]


def test_a_linked_study_sets_the_cost_and_the_reward(run, study, admin_client):
    def page(name):
        return admin_client.get(reverse(f"console:{name}", args=[study.name])).text

    run.work()
    run.poll()
    assert study.pay_per_session == Decimal("2.25")
    assert "at 2.80 a session" in page("overview")
    assert 'value="2.00"' in page("pay")
    restores.hold_pay()
    assert 'value="2.00"' in page("restored")
    linking.unlink(study)
    assert "at 2.25 a session" in page("overview")


def test_a_validation_is_priced_by_the_linked_study(stand_in, study):
    unlinked = stored._hash_of([study], [])
    Run(stand_in, study)
    assert analysis._costs(study, 1).pay_per_session == 2.8
    assert stored._hash_of([study], []) != unlinked
