from datetime import timedelta

import pytest

from collector.models import Session, Study
from processing.models import Decision, Payment, Payout, Verdict
from processing.models.quality import decisions_on_use, with_status
from processing.pay.decisions import decide_pay, mark_returned, unmark_returned
from processing.pay.reconcile import reconcile
from processing.pay.rules import pay_states
from processing.pay.submissions import Listed
from processing.studies.erasure import erase
from salitrace.errors import InputError
from tests.processing.console.conftest import judged
from tests.processing.pay.conftest import finish, issue, pay_of, prolific, to_return
from tests.support.factories import make_session


def decide(session, pay, why=""):
    decide_pay(session.study, [session.pk], pay, by=None, why=why)


def states(study):
    return {submission.person.worker_id: submission.state for submission in pay_states(study)}


def test_each_submission_has_one_state_and_only_the_due_are_issued(study):
    prolific(study, "ann")
    prolific(study, "bob", status="excluded")
    prolific(study, "idle", status="excluded", payable=False, codes=["inactive"])
    decide(prolific(study, "refused"), False)
    make_session(study, {}, "unjudged", prolific=True)
    prolific(study, "busy", state="open")
    prolific(study, "left", state="abandoned")
    prolific(study, "imported", kind="imported")
    assert issue(study, "approval") == ["sann,sbob"]
    assert issue(study, "reward", "0.5") == ["sann,0.50\n"]
    assert issue(study, "approval") == issue(study, "reward") == []
    assert states(study) == {
        **{"ann": "in_file", "bob": "in_file", "idle": "needs_decision", "refused": "not_to_be_paid"},
        **{"unjudged": "waiting", "busy": "waiting", "left": "not_to_be_paid"},
    }
    assert all(submission.reason for submission in pay_states(study))


def test_no_effort_enters_no_file_until_it_is_decided(study):
    session = prolific(study, "ann", status="excluded", payable=False, codes=["copied"])
    assert pay_of(session).reason == "Shows no effort: tracks copied from another session."
    assert (issue(study, "approval"), to_return(study)) == ([], [])
    decide(session, False)
    assert to_return(study) == ["sann"]
    decide(session, True)
    assert (to_return(study), issue(study, "approval")) == ([], ["sann"])


@pytest.mark.parametrize(
    ("codes", "ground"),
    [
        (["sound", "questions", "inactive", "agreement"], "cursor at rest or outside the picture"),
        (["questions", "playback", "agreement"], "did not follow the verification clips"),
    ],
)
def test_no_effort_names_only_what_is_a_ground_to_refuse_pay(study, codes, ground):
    session = prolific(study, "ann", status="excluded", payable=False, codes=codes)
    assert pay_of(session).reason == f"Shows no effort: {ground}."


def test_a_verdict_for_another_state_does_not_count(study):
    session = judged(study, status="excluded", payable=False, codes=["abandoned"])
    Verdict.objects.update(session_state="abandoned")
    assert with_status(Session.objects.all()).get().effective_status == "pending"
    assert pay_of(session).state == "waiting"


@pytest.mark.parametrize("order", [("approval", "extra"), ("extra", "approval")])
def test_further_sessions_of_one_submission_are_one_bonus(study, order):
    for _ in range(3):
        prolific(study, "ann")
    assert {kind: issue(study, kind) for kind in order} == {"approval": ["sann"], "extra": ["sann,3.00\n"]}
    assert [issue(study, kind) for kind in order] == [[], []]


def test_a_lowered_limit_costs_nobody_finished_work(study):
    Study.objects.update(sessions_per_worker=2)
    study.refresh_from_db()
    for number in "12":
        prolific(study, "ann", submission_id=f"s{number}")
    Study.objects.update(sessions_per_worker=1)
    assert issue(Study.objects.get(), "approval") == ["s1,s2"]


def test_each_prolific_study_gets_its_own_file(study):
    for worker, platform_study in (("ann", "pilot"), ("bob", "main"), ("cat", "main"), ("dan", "../x\n")):
        prolific(study, worker, platform_study=platform_study)
    assert issue(study, "reward") == ["sdan,1.50\n", "sbob,1.50\nscat,1.50\n", "sann,1.50\n"]
    assert [payout.platform_study for payout in Payout.objects.order_by("pk")] == ["", "main", "pilot"]


def test_odd_ids_never_reach_prolifics_files_and_stay_text(study):
    prolific(study, "=evil,900")
    prolific(study, "Ann ", submission_id="x,900")
    prolific(study, "bob", submission_id="")
    judged(study, "Other", code="CABC")
    assert issue(study, "approval") == ["ann,bob"]
    assert issue(study, "codes")[0].splitlines()[1:] == [
        '"\'=evil,900",CDONE,1.50,GBP',
        "Other,CABC,1.50,GBP",
    ]


def test_a_submission_that_two_people_claim_needs_a_decision_and_is_paid_by_person(study):
    ann, _ = prolific(study, "ann"), prolific(study, "invented", submission_id="sann")
    assert set(states(study).values()) == {"needs_decision"}
    decide(ann, True)
    assert issue(study, "approval") == ["ann"]


def test_work_that_was_paid_in_part_and_then_finished_is_flagged_and_can_be_approved(study):
    session = prolific(study, "ann", state="abandoned")
    decide(session, True)
    assert issue(study, "extra") == ["sann,1.50\n"]
    finish(session, submission_id="later")
    assert (pay_of(session).state, issue(study, "approval")) == ("needs_decision", [])
    assert "paid in part" in pay_of(session).reason
    decide(session, True)
    assert issue(study, "approval") == ["later"]
    assert list(Payment.objects.order_by("pk").values_list("submission_id", flat=True)) == ["sann", "later"]


def test_part_pay_for_one_session_flags_the_next_that_finishes(study):
    decide(prolific(study, "ann", state="abandoned"), True)
    assert pay_of(prolific(study, "ann", submission_id="second")).state == "needs_decision"


@pytest.mark.parametrize(
    "pay, payable, state",
    [(False, True, "needs_decision"), (True, False, "needs_decision"), (True, True, "due")],
)
def test_a_decision_on_unfinished_work_does_not_settle_the_finished_work(study, pay, payable, state):
    session = prolific(study, "ann", state="abandoned")
    decide(session, pay)
    finish(session)
    Verdict.objects.update(payable=payable)
    assert pay_of(session).state == state


def test_screening_is_paid_once_and_only_to_those_who_get_nothing_else(study):
    for worker in ("ann", "ANN", "bob", "cat"):
        prolific(study, worker, state="screened_out")
    prolific(study, "bob")
    prolific(study, "cat", state="open")
    assert issue(study, "screening", "0.15") == ["sann,0.15\n"]
    prolific(study, "ann", state="screened_out", submission_id="again")
    assert issue(study, "screening") == []
    assert to_return(study) == ["sann", "again"]


def test_finishing_after_the_bonus_for_screening_is_flagged(study):
    screened = prolific(study, "ann", state="screened_out")
    issue(study, "screening")
    with pytest.raises(InputError, match="in file .* Void that first"):
        decide(screened, True)
    assert "had the bonus for screening" in pay_of(prolific(study, "ann")).reason
    assert issue(study, "approval") == []


def test_a_session_beyond_the_limit_is_paid_only_on_a_persons_word(study):
    prolific(study, "ann")
    second = prolific(study, "ANN", over_limit=True, submission_id="twin")
    assert (pay_of(second).state, to_return(study)) == ("not_to_be_paid", ["twin"])
    decide(second, True)
    assert issue(study, "approval") == ["sann,twin"]


@pytest.mark.parametrize("submission, returned", [("sann", []), ("new", ["new"])])
def test_an_erased_person_who_returns_is_listed_and_not_paid_again(study, submission, returned):
    prolific(study, "ann")
    issue(study, "approval")
    erase(study, "ann")
    again = prolific(study, " ANN", submission_id=submission)
    assert issue(study, "approval") == issue(study, "extra") == issue(study, "reward") == []
    assert (pay_of(again).state, to_return(study)) == ("not_to_be_paid", returned)
    with pytest.raises(InputError, match="before an erasure"):
        decide(again, True)
    assert not Decision.objects.exists()


def test_an_erased_person_is_paid_for_what_the_limit_leaves(study):
    study.sessions_per_worker = 2
    study.save()
    prolific(study, "ann")
    issue(study, "approval")
    erase(study, "ann")
    prolific(study, "ann"), prolific(study, "ann")
    assert (issue(study, "approval"), issue(study, "extra")) == ([], ["sann,1.50\n"])


def test_a_submission_to_return_has_a_deadline_until_it_is_noted_as_settled(study):
    session = prolific(study, "ann")
    with pytest.raises(InputError, match="no longer to be returned"):
        mark_returned(study, [session.pk], by=None)
    decide(session, False)
    assert pay_states(study)[0].deadline == session.finished_at + timedelta(days=21)
    for _ in range(2):
        mark_returned(study, [session.pk], by=None)
    assert to_return(study) == []
    unmark_returned(study, [session.pk], by=None)
    assert to_return(study) == ["sann"]

    mark_returned(study, [session.pk], by=None)
    decide(session, True)
    assert (issue(study, "approval"), issue(study, "extra")) == ([], ["sann,1.50\n"])


def test_work_under_a_submission_that_was_settled_is_never_approved(study):
    phone = prolific(study, "ann", state="screened_out")
    mark_returned(study, [phone.pk], by=None)
    laptop = prolific(study, "ann")
    assert pay_of(laptop).state == "needs_decision"
    decide(laptop, True)
    assert (issue(study, "approval"), issue(study, "extra")) == ([], ["sann,1.50\n"])


def test_erasure_waits_for_a_submission_to_be_rejected_but_not_for_an_optional_bonus(study):
    session = prolific(study, "ann", state="screened_out")
    with pytest.raises(InputError, match="sann is still to be returned"):
        erase(study, "ann")
    mark_returned(study, [session.pk], by=None)
    assert pay_of(session).label == "Bonus on offer"
    assert erase(study, "ann").sessions == 1


def test_someone_paid_and_erased_gets_no_part_pay_either(study):
    prolific(study, "ann")
    issue(study, "approval")
    erase(study, "ann")
    with pytest.raises(InputError, match="before an erasure"):
        decide(prolific(study, "ann", state="abandoned", submission_id="s2"), True)


def test_pay_cannot_be_refused_while_a_bonus_is_in_a_file(study):
    session = prolific(study, "ann")
    issue(study, "reward")
    with pytest.raises(InputError, match="Void that first"):
        decide(session, False)


def test_the_list_check_warns_of_an_approval_on_top_of_a_bonus(study):
    session = prolific(study, "ann")
    decide(session, False)
    mark_returned(study, [session.pk], by=None)
    decide(session, True)
    report = reconcile(study, [Listed(2, participant="ann", submission="sann", status="APPROVED")])
    assert [mismatch.problem for mismatch in report.mismatches] == ["bonus_too"]


@pytest.mark.parametrize(
    ("use", "verdict", "status"), [(True, "excluded", "excluded"), (False, "usable", "excluded")]
)
def test_a_keep_of_unfinished_work_lapses_when_it_finishes(study, use, verdict, status):
    session = prolific(study, "ann", state="abandoned")
    Decision.objects.create(session=session, question="use", answer=use, session_state="abandoned")
    finish(session)
    Verdict.objects.update(status=verdict)
    assert with_status(Session.objects.all()).get().effective_status == status
    assert decisions_on_use().count() == (not use)
