from collections import Counter

import pytest

from collector.models import Session
from processing.models import Verdict, ViewScore
from processing.models.quality import with_status
from processing.quality.decisions import decide
from processing.quality.verdicts import update_verdicts
from processing.quality.whatif import preview
from tests.processing.quality.world import World, counted, verdict


def effective(session):
    return (
        with_status(Session.objects.all()).values_list("effective_status", "effective_pay").get(pk=session.pk)
    )


def test_a_decision_acts_at_once_outlasts_rescoring_and_can_be_undone(world, admin_user):
    cheater, good = world.add("random"), world.honest[0]
    update_verdicts(world.study)
    decide([cheater], use=True, pay=False, by=admin_user, why="Looked at the replay")
    decide([good], use=False, pay=None, by=admin_user, why="A colleague")
    assert (counted(cheater), counted(good)) == (8, 0)

    update_verdicts(world.study, force=True)
    assert (effective(cheater), effective(good)) == (("usable", False), ("excluded", True))
    assert (verdict(cheater).status, counted(cheater), counted(good)) == ("excluded", 8, 0)
    assert (cheater.decision.by, cheater.decision.why) == (admin_user, "Looked at the replay")

    decide([cheater, good], use=None, pay=None, by=admin_user, why="")
    assert (counted(cheater), counted(good), world.held()) == (0, 8, [8] * 8)


def test_keeping_an_abandoned_session_counts_its_sound_views(admin_user):
    world = World(clips=3, viewers=0)
    session = world.add(state="abandoned")
    session.views.filter(position=1).update(dropped_frames=200)
    assert effective(session) == ("excluded", None)
    update_verdicts(world.study)
    decide([session], use=True, pay=True, by=admin_user, why="Lost power")
    assert world.held() == [0, 1, 1]


@pytest.mark.parametrize(
    "changes",
    [{"min_agreement": 0}, {"max_dropped_frames": 0.1}, {"min_movement_rate": 0, "min_agreement": 0}],
)
def test_the_preview_says_what_applying_a_setting_does(world, changes):
    world.add("random"), world.add("idle")
    world.honest[0].views.update(dropped_frames=40)
    update_verdicts(world.study)
    before, flawed = dict(Verdict.objects.values_list("pk", "status")), ViewScore.objects.exclude(flaw="")
    flawed_before = flawed.count()
    expected = preview(world.study, **changes)
    assert dict(Verdict.objects.values_list("pk", "status")) == before

    world.set(**changes)
    update_verdicts(world.study)
    moves = Counter(
        (before[one.pk], one.status) for one in Verdict.objects.all() if before[one.pk] != one.status
    )
    assert expected.moves == moves
    assert expected.moved > 0
    assert expected.dropped_views == flawed.count() - flawed_before


def test_the_preview_counts_decided_sessions_apart(world):
    cheater = world.add("random")
    update_verdicts(world.study)
    decide([cheater], use=False, pay=None, by=None, why="")
    assert preview(world.study).decided == 0
    found = preview(world.study, min_agreement=0)
    assert (found.moved, found.decided) == (0, 1)
