from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from decimal import Decimal
from threading import Barrier

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from collector.models import Study
from processing import privacy
from processing.core.errors import InputError
from processing.models import Payment, Payout
from processing.pay import ledger
from processing.quality.decisions import decide
from tests.factories import make_session
from tests.processing.console.conftest import judged, said, url


@pytest.fixture
def issue(admin_client, study):
    """Issues a file and downloads it. None if nobody is due."""

    def run(kind, amount="1.5"):
        before = Payout.objects.count()
        response = admin_client.post(url("issue", study), {"kind": kind, "amount": amount}, follow=True)
        if Payout.objects.count() == before:
            assert said(response)
            return None
        return admin_client.get(url("payout", study, Payout.objects.latest("pk").pk)).text

    return run


def prolific(study, worker, **fields):
    return judged(
        study, worker, **{"prolific": True, "submission_id": f"s{worker}", "code": "CDONE"} | fields
    )


def test_only_payable_work_is_approved_and_only_once(issue, study):
    prolific(study, "ann")
    prolific(study, "bob", status="excluded")
    prolific(study, "cat", status="excluded", payable=False)
    make_session(study, {}, "unjudged", prolific=True)
    prolific(study, "left", state="abandoned")
    prolific(study, "imported", kind="imported")
    assert issue("approval") == "ann\nbob\n"
    assert issue("approval") is None
    assert issue("reward", "0.5") == "ann,0.50\n"
    assert issue("reward") is None
    dues = ledger.dues(study)
    assert (dues.waiting, dues.withheld) == (1, 1)


@pytest.mark.parametrize("order", [("approval", "extra"), ("extra", "approval")])
def test_further_sessions_of_one_submission_are_bonuses(issue, study, order):
    for _ in range(3):
        prolific(study, "ann")
    assert {kind: issue(kind) for kind in order} == {"approval": "ann\n", "extra": "ann,1.50\n" * 2}
    assert [issue(kind) for kind in order] == [None, None]


def test_unfinished_work_is_paid_on_an_admins_word(issue, study, admin_user):
    decide([prolific(study, "left", state="abandoned")], use=None, pay=True, by=admin_user, why="")
    assert issue("extra") == "left,1.50\n"


def test_screening_is_paid_once_for_each_person_who_never_finished(issue, study):
    for worker in ("ann", "ANN", "bob"):
        make_session(study, {}, worker, state="screened_out", prolific=True)
    prolific(study, "bob")
    assert issue("screening", "0.15") == "ann,0.15\n"
    make_session(study, {}, "ann", state="screened_out", prolific=True)
    assert issue("screening") is None


def test_a_screened_out_session_is_not_paid_in_two_ways(issue, study, admin_user):
    session = make_session(study, {}, "ann", state="screened_out", prolific=True)
    assert issue("screening") == "ann,1.50\n"
    decide([session], use=None, pay=True, by=admin_user, why="")
    assert issue("extra") is None


def test_odd_ids_never_reach_prolifics_files_and_stay_text(issue, study):
    prolific(study, "=evil,900")
    judged(study, "other", code="CABC")
    assert issue("approval") is None
    assert issue("codes").splitlines()[1:] == ['"\'=evil,900",CDONE,1.50,GBP', "other,CABC,1.50,GBP"]


@pytest.mark.parametrize("amount", ["0", "-1", "1.234", "NaN", "5000", ""])
def test_a_bad_amount_issues_nothing(issue, study, amount):
    prolific(study, "ann")
    assert issue("reward", amount) is None


def test_an_erased_person_who_returns_is_not_paid_again(issue, admin_client, study):
    prolific(study, "ann")
    prolific(study, "bob")
    issue("approval")
    privacy.erase(study, privacy.find(study, "ann"))
    assert admin_client.get(url("payout", study, Payout.objects.get().pk)).text == "bob\n"
    prolific(study, "Ann")
    assert issue("approval") is None
    assert ledger.dues(study).repeated == 1


def test_two_admins_at_once_issue_one_file(transactional_db, study, admin_user):
    prolific(study, "ann")
    barrier = Barrier(2)

    def click(_):
        barrier.wait()
        with suppress(InputError):
            ledger.issue(study, "approval", Decimal(1), admin_user)
        connection.close()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(click, range(2)))
    assert (Payout.objects.count(), Payment.objects.count()) == (1, 1)


def test_a_simulated_studys_files_say_so(issue, admin_client, study):
    Study.objects.update(simulated=True)
    judged(study)
    issue("codes")
    assert (
        "SIMULATED-" in admin_client.get(url("payout", study, Payout.objects.get().pk))["Content-Disposition"]
    )


def check(client, study, text, **extra):
    file = SimpleUploadedFile("list.csv", text.encode())
    return client.post(url("check", study), {"file": file} | extra, follow=True)


def problems(response):
    found = response.context["report"].mismatches
    return {m.listed.row if m.listed else m.session.worker: m.problem for m in found}


def test_prolifics_list_shows_each_mismatch(admin_client, study):
    for worker in ("fine", "fine", "typo", "returned", "absent", "victim"):
        prolific(study, worker)
    prolific(study, "cheat", payable=False)
    prolific(study, "quit", state="abandoned", code="")
    prolific(study, "phone", state="screened_out", code="COUT")
    judged(study, "elsewhere")
    table = """Submission id,Participant id,Status,Age,Completion code
        sfine,fine,AWAITING REVIEW,30,cdone
        sx,stranger,AWAITING REVIEW,30,CDONE
        stypo,typo,AWAITING REVIEW,30,NOCODE
        sreturned,returned,TIMED-OUT,30,
        scheat,cheat,AWAITING REVIEW,30,CDONE
        squit,quit,AWAITING REVIEW,30,CDONE
        sphone,phone,AWAITING REVIEW,30,COUT
        sy,looked,RETURNED,30,
        sfine,fine,APPROVED,30,CDONE
        svictim,thief,AWAITING REVIEW,30,CDONE"""
    assert problems(check(admin_client, study, table)) == {
        **{3: "unknown", 4: "wrong_code", 5: "unpaid", 6: "withheld", 7: "unfinished", 10: "repeated"},
        **{11: "borrowed", "absent": "unlisted", "victim": "unlisted"},
    }


def test_one_time_codes_count_once(admin_client, study):
    judged(study, "anonymous-1", code="CAAA")
    table = (
        "ASSIGNMENT:worker_id\tOUTPUT:code\nw1\t caaa \nw2\tCAAA\n=w3\tCZZZ\n" + f"w4\t{study.screenout_code}"
    )
    assert problems(check(admin_client, study, table)) == {3: "repeated", 4: "unknown", 5: "screened"}
    assert "4,'=w3,CZZZ" in check(admin_client, study, table, csv="").text


@pytest.mark.parametrize("text", ["", "name,age\nann,3\n", "status\nAPPROVED\n"])
def test_a_list_of_something_else_is_refused(admin_client, study, text):
    assert "list.csv lists no submissions" in said(check(admin_client, study, text))
