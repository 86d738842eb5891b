import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import combinations

import pytest
from django.db import connection
from django.utils import timezone

from collector import assignment
from collector.models import Participant, Study, View
from tests.support.factories import make_clip, make_study
from tests.support.visitor import Visitor, assert_held_adds_up


def held(study):
    return sorted(study.clips.filter(role="main").values_list("held", flat=True))


def test_reservations_count_so_clips_fill_evenly(study):
    for _ in range(3):
        Visitor(study).until("practice")
    assert held(study) == [2] * 6


def test_an_idle_session_frees_its_places_and_its_late_work_is_kept(study):
    visitor = Visitor(study)
    visitor.until("clip")
    index, body = visitor.perform()
    assert assignment.expire(study, timezone.now()) == 0
    assert assignment.expire(study, timezone.now() + timedelta(minutes=16)) == 1
    assert held(study) == [0] * 6
    assert visitor.post(index, body).status_code == 200
    assert visitor.until()["kind"] == "finished"
    assert held(study) == [0, 0, 1, 1, 1, 1]


def test_a_study_that_only_looks_full_admits_people(study):
    for visitor in [Visitor(study) for _ in range(3)]:
        visitor.until("clip")
    visitor.wait(3600)
    assert Visitor(study).until()["kind"] == "finished"


def test_withdrawn_clips_are_not_assigned(study):
    study.clips.filter(width=180).update(withdrawn=True)
    Visitor(study).until("clip")
    assert not study.clips.filter(withdrawn=True, held__gt=0).exists()


def test_more_views_per_clip_reopens_a_full_study(study):
    study.clips.update(held=2)
    assert not assignment.has_room(study, timezone.now())
    study.views_per_clip = 3
    study.save()
    assert assignment.has_room(study, timezone.now())


def test_company_and_order_vary(db):
    study = make_study(main_clips=8, verification_clips=0)
    for number in range(40):
        make_clip(study, f"c{number}", width=100 if number % 4 == 0 else 320)
    playlists = [
        assignment.reserve(assignment.choose(study, []), random.Random(seed), hold=True)
        for seed in range(150)
    ]
    pairs = Counter(pair for clips in playlists for pair in combinations(sorted(c["id"] for c in clips), 2))
    # Each clip is shown 30 times, so chance puts a pair together 5.4 times.
    assert len(pairs) > 0.97 * 780 and max(pairs.values()) < 18
    assert len({clips[0]["id"] for clips in playlists}) > 30
    assert sum(len({c["width"] for c in clips}) == 2 for clips in playlists) > 125


@pytest.mark.parametrize("seed", range(3))
def test_places_add_up_after_any_history(study, seed):
    Study.objects.update(reaction_test=False, sound_check=False)
    study.clips.update(wanted=1000)
    rng, visitors = random.Random(seed), []
    for _ in range(45):
        action = rng.choice(["arrive", "step", "finish", "expire", "judge", "judge", "erase"])
        visitor = rng.choice(visitors) if visitors else None
        if action == "arrive" or not visitor:
            visitors.append(Visitor(study))
            visitors[-1].until("clip")
        elif action == "step" and visitor.session.state != "finished":
            visitor.step()
        elif action == "finish":
            visitor.until()
        elif action == "expire":
            visitor.wait(3600)
            assignment.expire(study, timezone.now())
        elif action == "judge":
            assignment.set_counted(
                study, [v.pk for v in View.objects.all() if rng.random() < 0.5], rng.random() < 0.5
            )
        elif action == "erase":
            assignment.erase(study, Participant.objects.filter(worker_id=visitor.worker))
            visitors.remove(visitor)
        assert_held_adds_up(study)


def at_once(calls):
    def call(function):
        try:
            return function()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(call, calls))


@pytest.mark.django_db(transaction=True)
def test_concurrent_starts_never_overfill(study):
    Study.objects.update(reaction_test=False, sound_check=False)
    visitors = [Visitor(study) for _ in range(12)]
    for visitor in visitors:
        visitor.start()
    kinds = Counter(response.json()["step"]["kind"] for response in at_once([v.step for v in visitors]))
    assert kinds == {"practice": 3, "screened_out": 9}
    assert held(study) == [2] * 6


@pytest.mark.django_db(transaction=True)
def test_concurrent_repeats_count_once(study):
    visitor = Visitor(study)
    assert {response.status_code for response in at_once([visitor.start] * 4)} == {200}
    while visitor.session.state == "open":
        request = visitor.perform()
        responses = at_once([lambda request=request: visitor.post(*request)] * 3)
        assert {response.status_code for response in responses} == {200}
    assert (study.sessions.count(), View.objects.count()) == (1, 5)
    assert_held_adds_up(study)
