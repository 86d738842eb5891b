from decimal import Decimal

import pytest
from django.urls import reverse
from django.utils import timezone

from processing.pay import ledger, restores
from processing.pay.states import Batch
from salitrace.errors import InputError
from tests.processing.console.conftest import judged
from tests.processing.pay.conftest import finish, issue, pay_of, prolific


def test_nothing_is_issued_until_the_lost_payments_are_recorded_and_pay_is_released(study, admin_client):
    prolific(study, "ann"), prolific(study, "bob")
    restores.hold_pay()
    address = reverse("console:restored", args=[study.name])
    for tab in ("console:overview", "console:pay"):
        assert address in admin_client.get(reverse(tab, args=[study.name])).text
    lost = {"kind": "reward", "by_submission": "on", "amount": "0.50", "listing": "SANN,0.50\r\nsgone,0.50"}
    assert "records 1 payment" in admin_client.post(address, lost, follow=True).text
    admin_client.post(address, lost)
    admin_client.post(address, {"release": ""})
    with pytest.raises(InputError, match="Pay is held"):
        issue(study, "reward", "0.80")
    admin_client.post(address, {"release": "", "compared": "on"})
    admin_client.post(address, lost | {"listing": "sbob"})  # from a stale page
    assert issue(study, "reward", "0.80") == ["sbob,0.80\n"]
    recorded, issued = (
        reverse("console:payout", args=[study.name, one.pk]) for one in study.payouts.order_by("pk")
    )
    page = admin_client.get(reverse("console:pay", args=[study.name])).text
    assert f'"{issued}"' in page and f'"{recorded}"' not in page
    assert "not to be handed in" in admin_client.get(recorded, follow=True).text
    assert admin_client.get(issued).text == "sbob,0.80\n"


def test_a_shared_code_names_nobody_as_paid(study):
    judged(study, "ann", code="OWN"), judged(study, "bob", code="SHARED", shared_code=True)
    restores.hold_pay()
    recorded = restores.record_as_paid(study, Batch("codes", "", False), Decimal(1), "own\nSHARED", by=None)
    assert [payment.worker_id for payment in recorded.payout.payments.all()] == ["ann"]
    assert recorded.unmatched == ["SHARED"]


@pytest.mark.parametrize(
    "listing",
    [
        "ann bob Typo",
        "Ann Lee\nbob Typo",
        "participant,code,amount,currency\nann,A,2.25,GBP\nbob,SHARED,2.25,GBP\nTypo",
    ],
)
def test_what_matches_no_payment_is_named(study, admin_client, listing):
    judged(study, "ann", code="A"), judged(study, "annlee", code="L")
    judged(study, "bob", code="SHARED", shared_code=True)
    restores.hold_pay()
    lost = {"kind": "codes", "amount": "2.25", "listing": listing}
    page = admin_client.post(reverse("console:restored", args=[study.name]), lost, follow=True).text
    assert "records 2 payments" in page
    assert 'notice warn" role="status">Not recorded, since no such payment is due to them: Typo. ' in page


def test_work_that_was_under_way_at_the_backup_needs_a_decision(study):
    under_way = prolific(study, "ann", state="open")
    restores.hold_pay()
    restores.release(study, by=None)
    finish(under_way, finished_at=timezone.now())
    assert pay_of(under_way).state == "needs_decision"
    assert pay_of(prolific(study, "bob")).state == "due"


def test_a_file_from_before_a_restore_may_have_been_paid(study):
    prolific(study, "ann")
    payout = ledger.issue(study, Batch("reward"), Decimal(1), None)
    restores.hold_pay()
    with pytest.raises(InputError, match="Confirm that none of it was paid"):
        ledger.void(payout, by=None, why="Wrong amount")
