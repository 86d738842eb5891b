from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from processing.models import Transfer
from processing.pay.prolific import budget, linking
from tests.processing.console.conftest import said, staff, url
from tests.processing.console.test_roles import wander
from tests.support.prolific.server import FAIL


def test_without_a_token_the_page_and_the_command_say_what_to_set(admin_client, study):
    assert "SALITRACE_PROLIFIC_TOKEN" in admin_client.get(url("prolific", study)).text
    with pytest.raises(CommandError, match="Set SALITRACE_PROLIFIC_TOKEN"):
        command("status")


def test_from_the_draft_to_publishing_in_the_console(admin_client, stand_in, study):
    def post(view, **data):
        return admin_client.post(url(view, study), data, follow=True)

    draft = {"do": "create", "reward": "2", "minutes": 10, "description": "My own words"}
    refused = post("prolific", **draft, budget="2")
    assert "buys no place" in said(refused) and "My own words" in refused.text
    page = post("prolific", **draft, budget="50")
    assert "12.00 <small>GBP an hour" in page.text and stand_in.token not in page.text
    assert "Publish for 28.00 GBP" in admin_client.get(url("prolific_publish", study)).text
    assert said(post("prolific_publish", cost="28.00", limit="50.00")) == "The study is published."
    assert "published already" in said(post("prolific_publish", cost="28.00", limit="50.00"))


def test_a_stale_page_does_not_undo_a_lower_budget(admin_client, run, study):
    form = admin_client.get(url("prolific", study)).context["limits"]
    stamp = form.stamp.split('value="')[1].split('"')[0].replace("&amp;", "&")
    shown = {name: form[name].value() for name in form.fields} | {"stamp": stamp, "do": "limits"}
    linking.change(study, budget=30)
    admin_client.post(url("prolific", study), shown | {"at_once": 7})
    assert (run.recruitment.budget, run.recruitment.at_once) == (30, 7)
    assert "changed to “30.00”" in admin_client.post(url("prolific", study), shown | {"budget": 90}).text


def test_paying_shows_the_total_and_a_second_click_pays_nothing(admin_client, run, study):
    (_, first), (_, second) = run.work(), run.work()
    run.poll()
    asked = {"kind": "reward", "amount": "0.50"}
    assert "Pay 1.00 GBP" in admin_client.get(url("prolific_pay", study), asked).text
    run.work()  # comes due after the total was shown
    run.poll()
    confirmed = asked | {"sessions": f"{first.pk},{second.pk}"}
    clicks = [said(admin_client.post(url("prolific_pay", study), confirmed, follow=True)) for _ in range(2)]
    assert clicks[0] == "On the way to Prolific: 2 payments." and "Nothing was issued" in clicks[1]
    for view in ("payout", "void"):
        assert admin_client.get(url(view, study, Transfer.objects.get().pk)).status_code == 404


def test_findings_returns_and_doubt_are_on_pages_that_ask_prolific_nothing(admin_client, run, study, clock):
    run.work()
    run.platform.hand_in(stranger := run.platform.take_place(run.id), "<b>code")
    run.poll()
    run.stand_in.fail("pay", FAIL)
    [transfer] = run.pay("reward", "0.50")
    run.poll()
    clock.wait(hours=2)
    run.poll()
    asked = len(run.stand_in.exchanges)
    assert {"prolific_returns", "prolific_findings"} <= wander(staff("view_study", "view_payout"))
    assert "&lt;b&gt;code" in admin_client.get(url("prolific_findings", study)).text
    assert stranger["participant"] in admin_client.get(url("prolific_findings", study), {"csv": ""}).text
    [row] = admin_client.get(url("prolific_returns", study)).context["page"]
    admin_client.post(url("prolific_returns", study), {"id": row.pk, f"reason-{row.pk}": "In my words"})
    assert len(run.stand_in.exchanges) == asked
    admin_client.post(url("prolific_transfer", study, transfer.pk), {"do": "paid", "looked": "on"})
    run.poll()
    assert run.stand_in.asked("request_return")[0].body == {"request_return_reasons": ["In my words"]}
    assert Transfer.objects.get().state == "done"


def command(*arguments):
    call_command("prolific", *arguments, stdout=(out := StringIO()))
    return out.getvalue()


def test_the_command_does_nothing_costly_until_its_figure_is_confirmed(run, study):
    command("unlink", "--confirm", run.id)
    assert "13.50 an hour" in command("create", "--budget=50", "--minutes=10")
    assert "--confirm 31.50" in command("publish")
    assert not budget.required(study).link.published
    command("publish", "--confirm=31.50")
    run.id = budget.required(study).link.prolific_id
    submission, _ = run.work()
    run.platform.hand_in(stranger := run.platform.take_place(run.id), "")
    assert "3 at once" in command("set", "--at-once=3")
    assert "No stored session matches" in command("check")
    with pytest.raises(CommandError, match="it is 2.25 now"):
        command("approve", "--confirm=4.50")
    command("approve", "--confirm=2.25")
    command("bonus", "--kind=reward", "--amount=0.3", "--confirm=0.30")
    command("returns", "--confirm=1")
    assert (submission["status"], submission["bonus_payments"]) == ("APPROVED", [30])
    assert stranger["return_requested"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("set --budget=lots", "must be a decimal number"),
        ("set --budget=nan", "must be a decimal number"),
        ("set --step=0", "step: Ensure"),
        ("pause --budget=5", "does not take --budget"),
        ("bonus --kind=reward", "needs --amount"),
        ("settle --transfer=9 --outcome=paid", "no transfer 9"),
        ("link --id=x --budget=5", "linked to Prolific study"),
    ],
)
def test_a_wrong_flag_is_one_line(run, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        command(*arguments.split())
