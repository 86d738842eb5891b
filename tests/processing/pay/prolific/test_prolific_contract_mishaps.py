"""Restored backups, erasures and changes that someone makes on Prolific's own site."""

from decimal import Decimal

import pytest
from django.urls import reverse

from collector.models import Study
from processing.models import Payout, Transfer
from processing.pay import files, restores
from processing.pay.decisions import decide_pay
from processing.pay.prolific import linking, paying, transfers
from processing.pay.states import Batch
from processing.studies.erasure import erase
from salitrace.errors import InputError
from tests.processing.pay.conftest import finish, issue, pay_of
from tests.processing.pay.prolific.conftest import Run, ready_study
from tests.support.prolific.server import FAIL


def paid_and_restored(run):
    """Someone whose reward of 0.50 is on Prolific, and no longer in the ledger."""
    submission, _ = run.work()
    run.poll()
    run.pay("reward", "0.50")
    run.poll(), run.poll()
    Payout.objects.all().delete()
    return submission


@pytest.mark.parametrize("others", [0, 1])
def test_a_forgotten_bonus_is_kept_from_files_until_a_person_settles_it(run, others):
    first = paid_and_restored(run)
    people = [first] + [run.work()[0] for _ in range(others)]
    run.poll()
    run.pay("reward", "0.50")
    run.poll(), run.poll()
    assert issue(run.study, "reward") == []
    transfer = Transfer.objects.get(state="doubt")
    assert transfer.unconfirmed() == [first["participant"]]
    assert transfers.settle(run.study, transfer.pk, paid=True, by=None).state == "done"
    assert issue(run.study, "reward") == []
    assert [one["bonus_payments"] for one in people] == [[50]] * len(people)


def test_a_forgotten_bonus_is_not_paid_again_along_with_a_later_one(stand_in, db):
    run = Run(stand_in, ready_study(sessions_per_worker=2)).publish()
    submission = paid_and_restored(run)
    run.store(submission)
    run.pay("reward", "0.50")
    run.poll()
    assert submission["bonus_payments"] == [50, 50]


def test_a_file_of_bonuses_warns_of_those_that_the_ledger_lacks(run, admin_client):
    paid_and_restored(run)
    asked = {"kind": "reward", "platform_study": run.id, "by_submission": "on", "amount": "0.50"}
    page = admin_client.get(reverse("console:issue", args=[run.study.name]), asked)
    assert "that the ledger lacks" in page.text


def test_a_cancelled_transfer_does_not_count_an_erased_person_as_paid(run):
    submission, _ = run.work()
    run.poll()
    [transfer] = run.pay("reward", "0.50")
    erase(run.study, submission["participant"], unpaid=True)
    transfers.cancel(run.study, transfer.pk, by=None)
    assert Transfer.objects.get().state == "failed"


def test_a_study_that_is_stopped_on_prolific_during_a_pause_stays_stopped(run):
    Study.objects.update(state=Study.State.PAUSED)
    assert run.poll().status == "PAUSED"
    run.platform.move(run.id, "STOP")
    run.poll()
    Study.objects.update(state=Study.State.OPEN)
    assert run.poll().status == "COMPLETED"
    linking.resume(run.study)
    assert run.poll().status == "ACTIVE"


def test_no_place_is_bought_from_a_budget_in_another_currency(stand_in, study):
    run = Run(stand_in, study, step=2).publish()
    run.work(), run.work()
    linking.unlink(study)
    run.platform.currency = "USD" if study.currency == "GBP" else "GBP"
    linking.link(study, run.id, budget=Decimal(100))
    assert "Change its currency" in run.poll().problem
    assert run.remote["total_available_places"] == 2


def test_a_bonus_from_a_file_is_not_read_back_as_one_that_failed(run, clock):
    submission, _ = run.work()
    run.poll()
    run.stand_in.fail("pay", FAIL)
    run.pay("reward", "0.50")
    run.poll()
    submission["bonus_payments"].append(200)
    clock.wait(minutes=61)
    run.poll()
    assert Transfer.objects.get().state == "doubt"


@pytest.mark.parametrize("how", ["unlinked", "no token", "no token, then unlinked"])
def test_a_timed_out_submission_is_not_approved_once_prolific_is_out_of_sight(run, settings, how):
    (late, session), (slow, under_way), (good, _) = run.work(), run.work(state="open"), run.work()
    late["status"] = slow["status"] = "TIMED-OUT"
    run.poll()
    if "no token" in how:
        settings.PROLIFIC_TOKEN = ""
    if "unlinked" in how:
        linking.unlink(run.study)
    finish(under_way)
    assert pay_of(session).state == pay_of(under_way).state == "needs_decision"
    decide_pay(run.study, [session.pk], True, by=None)
    assert issue(run.study, "approval") == [good["id"]]
    assert issue(run.study, "extra") == [f"{late['id']},1.50\n"]


def test_unlinking_offers_no_bonus_for_a_screen_out_that_prolific_has_paid(stand_in, study):
    run = Run(stand_in, study, offer={"screen_out_reward": Decimal("0.2")}).publish()
    run.work(state="screened_out")
    run.poll()
    linking.unlink(study)
    assert issue(study, "screening") == []


def test_the_link_stays_while_work_under_another_person_s_submission_is_undecided(run):
    submission = run.platform.take_place(run.id)
    session = run.store(submission | {"participant": "borrower"})
    run.poll()
    with pytest.raises(InputError, match="borrower: Prolific has this submission under another"):
        linking.unlink(run.study)
    decide_pay(run.study, [session.pk], False, by=None)
    linking.unlink(run.study)
    assert issue(run.study, "approval") == []


@pytest.mark.parametrize("linked", [True, False])
def test_work_that_is_returned_after_its_file_was_downloaded_can_still_be_paid(run, admin_client, linked):
    (gone, session), (good, approved) = run.work(), run.work()
    run.poll()
    assert issue(run.study, "approval") == [f"{gone['id']},{good['id']}"]

    def note(one):
        address = reverse("console:returned", args=[run.study.name])
        admin_client.post(address, {"id": one.pk, "unapproved": ""})

    note(approved)  # refused, since Prolific has it as awaiting review
    gone["status"] = "RETURNED"
    if linked:
        run.poll()
    else:
        linking.unlink(run.study)
        page = admin_client.get(reverse("console:submissions", args=[run.study.name]), {"show": "in_file"})
        assert 'name="unapproved"' in page.text
        note(session)
    assert (pay_of(session).state, pay_of(approved).state) == ("needs_decision", "in_file")
    payout = Payout.objects.get()
    assert (files.content(payout), "less-1-returned" in files.file_name(payout)) == (good["id"], True)
    assert "1 returned since" in admin_client.get(reverse("console:pay", args=[run.study.name])).text
    voiding = admin_client.get(reverse("console:void", args=[run.study.name, payout.pk]))
    assert "1 payment, 1.50" in voiding.text
    decide_pay(run.study, [session.pk], True, by=None)
    assert (issue(run.study, "approval"), issue(run.study, "extra")) == ([], [f"{gone['id']},1.50\n"])


def test_nothing_goes_to_prolific_after_a_restore_until_pay_is_released(run):
    forgotten = paid_and_restored(run)
    waiting, session = run.work()
    run.poll()
    paying.confirm(run.study, "reward", Decimal("0.80"), [session.pk], by=None)
    linking.change(run.study, auto_approve=True)
    restores.hold_pay()
    with pytest.raises(InputError, match="Pay is held"):
        run.pay("reward", "0.80")
    assert (run.poll().problem, waiting["status"], waiting["bonus_payments"]) == ("", "AWAITING REVIEW", [])

    restores.record_as_paid(run.study, Batch("reward", run.id), Decimal("0.50"), forgotten["id"], by=None)
    restores.release(run.study, by=None)
    run.poll(), run.poll()
    with pytest.raises(InputError, match="Nobody is due"):
        run.pay("reward", "0.80")
    assert (forgotten["bonus_payments"], waiting["bonus_payments"], waiting["status"]) == (
        [50],
        [80],
        "APPROVED",
    )
