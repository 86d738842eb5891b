import numpy as np
import pytest

from collector import tracks
from collector.models import Clip, Session, View
from processing.models import Verdict, ViewScore
from processing.pay.rules import by_session, pay_states
from processing.quality.verdicts import update_verdicts
from processing.simulation.crowd import CHEATERS, honest
from tests.processing.quality.world import World, counted, target, verdict
from tests.support.factories import circling

ASKED = {"question": "What?", "choices": ["a", "b"]}


def test_a_third_who_cheat_are_excluded_and_free_their_places():
    world = World(clips=12, viewers=12)
    cheaters = {kind: world.add(kind) for kind in CHEATERS}
    update_verdicts(world.study)
    assert {verdict(session).status for session in world.honest} == {"usable"}
    assert {verdict(session).status for session in cheaters.values()} == {"excluded"}
    assert verdict(cheaters["giving up"]).codes == ["lapse"]
    assert world.held() == [12] * 12


def test_low_agreement_is_paid_and_doing_nothing_is_not(world):
    roaming, idle = world.add("random"), world.add("idle")
    update_verdicts(world.study)
    assert (verdict(roaming).codes, verdict(roaming).payable) == (["agreement"], True)
    assert "little more than chance" in verdict(roaming).reasons[0]
    assert "inactive" in verdict(idle).codes
    assert not verdict(idle).payable


def test_at_chance_on_the_verification_clips_and_against_the_crowd_shows_no_effort():
    world = World(clips=12, viewers=10, verification=3)
    world.add_truth(3)
    script = world.add("random")
    only_on_checks = world.add(tracks=world.tracks()[:3] + world.tracks("random")[3:])
    only_on_main = world.add(tracks=world.tracks("random")[:3] + world.tracks()[3:])
    update_verdicts(world.study)
    found = [verdict(session) for session in (script, only_on_checks, only_on_main)]
    assert [(one.status, one.payable) for one in found] == [
        ("excluded", False),
        ("excluded", True),
        ("usable", True),
    ]


def test_wrong_answers_never_bear_on_pay():
    world = World(verification=3)
    Clip.objects.filter(role="verification").update(question="What?", choices=["a", "b"], answer=0)
    guessing, forgetful = world.add("random"), world.add()
    View.objects.filter(session__in=[guessing, forgetful], position__lte=3).update(asked=ASKED, answer=1)
    update_verdicts(world.study)
    assert (verdict(guessing).payable, verdict(forgetful).payable) == (True, True)
    assert verdict(guessing).codes == ["questions", "agreement"]
    assert verdict(forgetful).codes == ["questions"]


def test_a_session_that_ends_during_a_run_gets_no_verdict_from_views_that_were_not_measured():
    world = World(clips=3, viewers=1)
    late = []

    def finish_meanwhile(done, total):
        if not late:
            late.append(world.add("idle"))

    update_verdicts(world.study, progress=finish_meanwhile)
    assert not Verdict.objects.filter(session=late[0]).exists()
    update_verdicts(world.study)
    assert not verdict(late[0]).payable


def test_a_minority_that_follows_something_else_is_kept():
    world = World(viewers=16)
    other = [target(world.rng) for _ in world.clips]
    minority = [world.add(tracks=[honest(track, world.rng) for track in other]) for _ in range(2)]
    update_verdicts(world.study)
    assert {verdict(session).status for session in minority} == {"usable"}


def test_a_gang_that_runs_one_script_does_not_vouch_for_itself(world):
    def script():
        track = circling(8500, radius=0.2)
        track[:, 1:] += world.rng.normal(0, 0.015, (len(track), 2))
        return track

    gang = [world.add(tracks=[script() for _ in world.clips]) for _ in range(4)]
    update_verdicts(world.study)
    assert [verdict(session).codes for session in gang] == [["agreement"]] * 4
    assert {verdict(session).status for session in world.honest} == {"usable"}


def test_a_copy_is_excluded_and_its_original_is_kept(world):
    original = world.honest[3]
    stolen = [
        tracks.decode(view.track) + np.array([0, 0.02, -0.01]) for view in original.views.order_by("pk")
    ]
    copier = world.add(tracks=stolen)
    update_verdicts(world.study)
    assert (verdict(copier).codes, verdict(copier).payable) == (["copied"], False)
    assert {score.copy_of for score in copier.view_scores.all()} == {original.pk}
    assert verdict(original).status == "usable"


def test_sessions_are_pending_and_count_until_there_is_a_crowd():
    world = World(viewers=2)
    cheater = world.add("circling")
    update_verdicts(world.study)
    assert {(one.status, *one.codes) for one in Verdict.objects.all()} == {("pending", "thin")}
    assert world.held() == [3] * 8
    for _ in range(5):
        world.add()
    update_verdicts(world.study)
    assert (verdict(world.honest[0]).status, verdict(cheater).status) == ("usable", "excluded")


@pytest.mark.parametrize(("clips", "viewers"), [(1, 12), (3, 6), (8, 12)])
def test_nobody_is_excluded_when_the_clips_give_nothing_to_agree_on(clips, viewers):
    world = World(clips=clips, viewers=0)
    for _ in range(viewers):
        world.add("random")
    update_verdicts(world.study)
    assert Verdict.objects.count() == viewers
    assert not Verdict.objects.filter(status="excluded").exists()


def test_truth_is_scored_on_verification_clips_only_and_excludes_nobody_by_itself():
    world = World(verification=3)
    other = [target(world.rng) for _ in range(3)]
    strays = [world.add(tracks=[honest(t, world.rng) for t in other + world.targets[3:]]) for _ in range(3)]
    world.add_truth(8)
    update_verdicts(world.study)
    assert all(verdict(session).scores["truth"] < 0.35 for session in strays)
    assert all(verdict(session).scores["truth"] > 0.8 for session in world.honest)
    assert {verdict(session).status for session in strays} == {"usable"}
    assert not ViewScore.objects.filter(clip__role="main", truth__isnull=False).exists()


@pytest.mark.parametrize(
    ("fields", "flaw"),
    [
        ({"dropped_frames": 100}, "dropped"),
        ({"dropped_frames": 20}, ""),
        ({"interruptions": [{"kind": "hidden", "t_ms": 900}]}, "interrupted"),
        ({"interruptions": [{"kind": "fullscreen", "t_ms": 8299}]}, "interrupted"),
        ({"interruptions": [{"kind": "fullscreen", "t_ms": 8300}]}, ""),
        ({"interruptions": [{"kind": "reload", "t_ms": 0}]}, "interrupted"),
        ({"interruptions": [{"kind": "play_refused", "t_ms": 0}]}, ""),
        ({"track": tracks.encode(circling(8500, centre=(1.3, 0.5)))}, "outside"),
        ({"track": tracks.encode(circling(8500)[::30])}, "still"),
        ({"track": tracks.encode(circling(8500)[::30]), "gaze": True}, ""),
        ({"track": tracks.encode(circling(8500) * [1, np.nan, np.nan]), "gaze": True}, ""),
        ({"track": tracks.encode(np.zeros((0, 3)))}, "still"),
    ],
)
def test_a_flaw_drops_one_view_and_keeps_the_session(fields, flaw):
    world = World(clips=3, viewers=1)
    view = world.honest[0].views.first()
    View.objects.filter(pk=view.pk).update(**fields)
    update_verdicts(world.study)
    assert ViewScore.objects.get(view=view).flaw == flaw
    assert counted(world.honest[0]) == (2 if flaw else 3)


def test_poor_playback_throughout_is_excluded_but_paid():
    world = World(clips=3, viewers=1)
    View.objects.update(dropped_frames=200)
    update_verdicts(world.study)
    assert (verdict(world.honest[0]).codes, verdict(world.honest[0]).payable) == (["playback"], True)


def test_the_sound_check_and_the_questions():
    world = World(clips=4, viewers=0, verification=3)
    Clip.objects.filter(role="verification").update(question="What?", choices=["a", "b"], answer=0)
    deaf = world.add(checks={"sound_halfway": [False, False]})
    slipped, careless = world.add(checks={"sound_halfway": [False, True]}), world.add()
    slipped.views.filter(position=1).update(asked=ASKED, answer=1)
    careless.views.filter(position__lte=2).update(asked=ASKED, answer=1)
    update_verdicts(world.study)
    assert (verdict(deaf).codes, verdict(deaf).payable) == (["sound"], True)
    assert verdict(slipped).status == "pending"
    assert (verdict(careless).codes, verdict(careless).payable) == (["questions"], True)

    Clip.objects.filter(pk=world.clips[0].pk).update(withdrawn=True)
    update_verdicts(world.study)
    assert verdict(careless).status == "pending"


def test_only_sessions_that_ended_are_judged():
    world = World(clips=2, viewers=0)
    for fields in ({"kind": "preview"}, {"state": "open"}, {"state": "screened_out"}):
        world.add(**fields)
    abandoned = world.add(state="abandoned")
    update_verdicts(world.study)
    assert [(one.session, one.codes) for one in Verdict.objects.all()] == [(abandoned, ["abandoned"])]
    assert world.held() == [0, 0]

    Session.objects.filter(pk=abandoned.pk).update(state="open")
    update_verdicts(world.study)
    assert not Verdict.objects.exists()


def test_the_comparison_can_be_turned_off():
    world = World(viewers=6, min_agreement=0)
    world.add("random")
    update_verdicts(world.study)
    assert {one.status for one in Verdict.objects.all()} == {"usable"}


def test_a_study_too_small_for_evidence_excludes_nobody_and_pays_everyone():
    for clips, viewers in [(1, 12), (2, 12), (8, 3)]:
        world = World(clips=clips, viewers=viewers)
        roaming = world.add("random")
        update_verdicts(world.study)
        assert verdict(roaming).status == "pending"
        assert {pay.label for pay in by_session(pay_states(world.study)).values()} == {"Due"}


def test_a_fifth_who_watch_the_other_side_of_a_symmetric_scene_are_kept():
    world = World(viewers=24)
    mirrored = [track * [1, -1, 1] + [0, 1, 0] for track in world.targets]
    minority = [world.add(tracks=[honest(track, world.rng) for track in mirrored]) for _ in range(6)]
    update_verdicts(world.study)
    assert {verdict(session).status for session in minority} == {"usable"}
