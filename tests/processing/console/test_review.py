import re

import numpy as np
import pytest

from collector.models import Clip, Session, Study
from processing.models import Decision, Verdict
from processing.quality.decisions import stamps
from processing.quality.verdicts import update_verdicts
from processing.studies.erasure import erase
from tests.processing.console.conftest import judged, press, said, staff, url
from tests.processing.console.markup import Markup, filled
from tests.support.factories import circling, make_session, make_study

HOSTILE = '<img src=x>"=1+1'


@pytest.fixture
def crowd(study, clips):
    return [
        judged(study, "ann", doubt=0.1, clips=clips, code="CANN", browser="Firefox"),
        judged(study, "bob", doubt=0.9, clips=clips, status="excluded", codes=["lapse"]),
        judged(study, "cat", doubt=0.5, clips=clips, status="pending", codes=["thin"]),
        make_session(study, {}, "dan", state="abandoned"),
        make_session(study, {}, "preview", kind="preview"),
    ]


@pytest.mark.parametrize(
    "query, workers",
    [
        ("", "bob cat ann"),
        ("sort=-worker", "cat bob ann"),
        ("show=all&sort=-agreement", "ann cat bob dan"),
        ("show=excluded", "bob"),
        ("show=unfinished", "dan"),
        ("reason=thin", "cat"),
        ("browser=Firefox", "ann"),
        ("q=AN", "ann dan"),
        ("q=cann", "ann"),
        ("q=%25", ""),
    ],
)
def test_the_queue_sorts_filters_and_searches(admin_client, study, crowd, query, workers):
    rows = admin_client.get(f"{url('review', study)}?{query}").context["rows"]
    assert [row["session"].participant.worker_id for row in rows] == workers.split()


def test_only_decided_sessions_name_an_admin(admin_client, study, crowd):
    press(admin_client, study, "keep", crowd[0])
    assert re.findall(">by (.*?)<", admin_client.get(url("review", study), {"show": "all"}).text) == ["admin"]


def test_a_session_knows_its_neighbours_in_the_queue(admin_client, study, crowd):
    queue = admin_client.get(url("session", study, crowd[2].pk)).context["queue"]
    assert queue == {"place": 2, "length": 3, "previous": crowd[1].pk, "next": crowd[0].pk}


def history(response):
    return [(event.what, str(event.by), event.why) for event in reversed(response.context["history"])]


def test_each_decision_keeps_its_own_author_and_reason(admin_client, study, crowd):
    colleague, ann = staff("view_study", "view_session", "change_decision"), crowd[0]
    press(admin_client, study, "exclude", ann, why="Parked")
    assert {clip.held for clip in Clip.objects.all()} == {2}
    press(colleague, study, "withhold", ann, why="Idle")
    page = press(colleague, study, "pay", ann)
    assert history(page) == [
        ("Excluded", "admin", "Parked"),
        ("Not to be paid", "user1", "Idle"),
        ("To be paid", "user1", ""),
    ]
    assert "<b>Excluded</b> by admin: Parked" in page.text


def test_undoing_a_keep_leaves_the_pay_withheld(admin_client, study, crowd):
    for button in ("keep", "withhold", "clear_use"):
        page = press(admin_client, study, button, crowd[1])
    assert (page.context["session"].effective_status, page.context["pay"].label) == (
        "excluded",
        "Not to be paid",
    )
    assert press(admin_client, study, "clear_pay", crowd[1]).context["pay"].label == "Due"


def test_a_decision_from_a_stale_page_is_refused_with_what_changed(admin_client, study, crowd):
    colleague = staff("view_study", "view_session", "change_decision")
    seen = {row["session"].pk: row["stamp"] for row in colleague.get(url("review", study)).context["rows"]}
    press(admin_client, study, "exclude", crowd[0], why="Parked")
    page = press(colleague, study, "keep", *crowd[:2], why="Looks fine", seen=seen)
    assert re.search("out of date.* ann: admin decided “Excluded” at .*Parked", said(page))
    assert Decision.objects.count() == 1
    assert 'value="Looks fine"' in page.text


def test_a_refused_decision_does_not_lead_on_to_the_next_session(admin_client, study, crowd):
    here, onward = (url("session", study, session.pk) for session in crowd[:2])
    for stamp, expected in (("stale", here), (stamps([crowd[0].pk])[crowd[0].pk], onward)):
        data = {"id": crowd[0].pk, "decision": "keep", f"seen-{crowd[0].pk}": stamp}
        response = admin_client.post(
            f"{url('decide', study)}?onward={onward}", data, headers={"Referer": here}
        )
        assert response.url == expected


def test_a_page_is_stale_once_its_session_has_gone_on(admin_client, study, crowd):
    seen = stamps([crowd[3].pk])
    Session.objects.filter(pk=crowd[3].pk).update(state="finished", number=1)
    assert "dan: the session is now finished" in said(press(admin_client, study, "pay", crowd[3], seen=seen))


def test_a_double_click_is_one_decision(admin_client, study, crowd):
    seen = stamps([crowd[0].pk])
    for _ in range(2):
        assert said(press(admin_client, study, "exclude", crowd[0], seen=seen)) == "Excluded: ann."
    assert Decision.objects.count() == 1


def test_another_studys_sessions_are_out_of_reach(admin_client, crowd):
    other = make_study()
    admin_client.post(url("decide", other), {"id": crowd[0].pk, "decision": "exclude"})
    assert not Decision.objects.exists()
    assert admin_client.get(url("session", other, crowd[0].pk)).status_code == 404
    assert admin_client.get(url("replay", other, crowd[0].views.first().pk)).status_code == 404


def test_worker_ids_stay_text(admin_client, study, clips):
    session = judged(study, HOSTILE, clips=clips)
    for page in (url("review", study), url("session", study, session.pk)):
        text = admin_client.get(page).text
        assert "&lt;img src=x&gt;&quot;=1+1" in text and "<img src=x" not in text


def test_a_replay_holds_the_shifted_cursor_and_only_the_others(admin_client, study, clips):
    t = np.arange(0, 5001, 20)
    sweep = np.column_stack([t, t / 4000, np.full(len(t), 0.25)])
    own = make_session(study, {clips[0]: sweep})
    make_session(study, {clips[0]: circling(5000, (0.8, 0.6), radius=0)})
    make_session(study, {clips[0]: circling(5000)}, state="abandoned")
    data = admin_client.get(url("replay", study, own.views.get().pk)).json()
    assert [set(path) for path in data["crowd"]] == [{800, 600}]
    path = np.reshape(data["own"], (-1, 2))
    assert path[30] == pytest.approx([1000 * (1000 + study.shift_ms) / 4000, 250], abs=1)
    assert path[-1].tolist() == [-1, -1]
    assert len(admin_client.get(url("heat", study, clips[0].pk)).json()["crowd"]) == 2


def test_a_threshold_moves_as_many_sessions_as_its_preview_said(admin_client, study, clips):
    for number in range(3):
        track = circling(5000, (0.3 + number / 10, 0.5), radius=0.1)
        make_session(study, dict.fromkeys(clips, track[:: 1 + number * 3]))
    update_verdicts(study)
    before = dict(Verdict.objects.values_list("pk", "status"))
    page = url("thresholds", study)
    values = {field.name: field.value() for field in admin_client.get(page).context["form"]}
    values["min_movement_rate"] = 25
    tried = admin_client.get(page, values)
    preview = tried.context["preview"]
    assert Study.objects.get().min_movement_rate == 3
    admin_client.post(page, filled(tried, "min_movement_rate"))
    update_verdicts(Study.objects.get())
    moved = sum(before[pk] != status for pk, status in Verdict.objects.values_list("pk", "status"))
    assert sum(preview.moves.values()) == moved > 0


def test_a_refused_reason_waits_for_its_own_page_only(admin_client, study, crowd):
    ann, bob = crowd[:2]
    seen = stamps([ann.pk])
    erase(study, "ann", unpaid=True)
    press(admin_client, study, "exclude", ann, why="About ann", seen=seen)
    assert "About ann" not in admin_client.get(url("session", study, bob.pk)).text


@pytest.mark.parametrize("query", ["", "?show=all&sort=status", "?sort=-status"])
def test_previous_and_next_keep_the_sessions_just_decided_in_their_place(admin_client, study, crowd, query):
    rows = admin_client.get(url("review", study) + query).context["rows"]
    order = [row["session"].pk for row in rows]
    for pk in order[:2]:
        page = admin_client.get(url("session", study, pk) + query)
        form = next(form for form in Markup(page).forms if "why" in form.values)
        decision = "keep" if pk == crowd[1].pk else "exclude"
        admin_client.post(form.buttons[0], form.values | {"decision": decision})
    assert Decision.objects.count() == 2
    places = [admin_client.get(url("session", study, pk) + query).context["queue"] for pk in order]
    assert [place["previous"] for place in places] == [None, *order[:-1]]
    assert [place["next"] for place in places] == [*order[1:], None]


def test_a_decision_on_the_page_of_an_erased_session_is_refused_on_the_queue(admin_client, study, crowd):
    here = url("session", study, crowd[0].pk)
    erase(study, "ann", unpaid=True)
    data = {"id": crowd[0].pk, "decision": "keep"}
    page = admin_client.post(url("decide", study), data, headers={"Referer": here}, follow=True)
    assert page.redirect_chain == [(url("review", study), 302)]
    assert "may have been erased" in said(page)


def test_the_queue_lists_those_whose_pay_needs_a_decision_until_it_is_made(admin_client, study, clips):
    def undecided():
        rows = admin_client.get(url("review", study), {"pay": "needs_decision"}).context["rows"]
        return [row["session"] for row in rows]

    judged(study, "ann", clips=clips)
    idle = judged(study, "bob", clips=clips, status="excluded", payable=False)
    press(admin_client, study, "exclude", idle)
    assert undecided() == [idle]
    press(admin_client, study, "withhold", idle, why="Never moved.")
    assert undecided() == []
