import pytest
from django.core.management import CommandError

from processing.pay.prolific import budget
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
    assert f"/studies/{study}/prolific/" in command("publish", "--confirm=28")
    assert budget.required(study).link.published
