"""A simulated crowd that goes through the real rules, on a clock of its own."""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import cache
from itertools import count, islice

from django.db import transaction
from django.utils import timezone

from collector import assignment, delivery, entry, plan, readiness, steps
from collector.api.serializers import validated
from collector.locks import lock_study
from collector.models import Consent, Participant, Session, Study
from collector.models.session import digest
from processing.export.background import discard_exports
from processing.export.releases.keeping import drop_unfinished
from processing.importing.videos.builtin import add_builtin_clips, outdated_clips
from processing.quality.validation.stored import discard_validations
from processing.quality.verdicts import update_verdicts
from processing.simulation import background
from processing.simulation.assessor import Assessor, Knowledge
from processing.simulation.eyes import simulated_gaze
from processing.simulation.targets import knowledge
from salitrace.support.reporting import Progress, no_progress


def assessors(
    study: Study, seed: int, cheaters: float, dropouts: float = 0, know: Knowledge = knowledge
) -> Iterator[Assessor]:
    """New people without end. Their numbers go on from those that the study has."""
    names = study.participants.filter(worker_id__regex=r"^simulated-[0-9]+-").values_list("worker_id")
    last = max((int(name.split("-")[1]) for (name,) in names), default=0)
    know = cache(know)
    return (Assessor(seed, number, know, cheaters, dropouts) for number in count(last + 1))


def check_ready(study: Study) -> None:
    background.mark_as_simulated(study)
    supply_clips(study)


def supply_clips(study: Study) -> None:
    """No other worker need be running."""
    if readiness.lacking(study) or outdated_clips(study):
        add_builtin_clips(study)


@transaction.atomic
def attend(study: Study, person: Assessor, now: datetime) -> Session:
    arrival = entry.Arrival(
        person.token, person.worker, Consent.of(study).version, browser="Simulated", role=entry.SIMULATED
    )
    session = entry.start(study, arrival, now)
    session.seed = int(person.rng.integers(2**63))
    session.save(update_fields=["seed"])
    Participant.objects.filter(pk=session.participant_id).update(pseudonym="sim" + digest(person.worker)[:10])
    while session.state == Session.State.OPEN and not person.leaves(session):
        if session.stage in plan.SHOWN:
            delivery.mark_sent(session, session.plan[session.step]["position"])
        body, seconds = person.act(session)
        now += timedelta(seconds=seconds + 2)
        steps.submit(session, validated(session.stage, body), now)
    return session


def simulate(
    study: Study, people: Iterator[Assessor], sessions: int | None, progress: Progress
) -> Counter[str]:
    """Run that many sessions, or until the study is full. Returns how many were of each kind."""
    check_ready(study)
    return admit(study, people, sessions, progress)


def admit(
    study: Study,
    people: Iterator[Assessor],
    sessions: int | None,
    progress: Progress = no_progress,
    attend: Callable[[Study, Assessor, datetime], Session] = attend,
) -> Counter[str]:
    """`simulate`, for a study that has been made ready."""
    kinds: Counter[str] = Counter()
    needed = sum(study.clips.in_dataset().filter(need__gt=0).values_list("need", flat=True))
    clips = min(study.clips.in_dataset().count(), study.main_clips)
    estimate = -(-needed // max(clips, 1))
    # If the filter excludes everyone, the study never fills.
    for person in islice(people, sessions or 3 * estimate + 10):
        if not assignment.has_room(study, timezone.now()):
            update_verdicts(study)  # exclusions free places
            if not assignment.has_room(study, timezone.now()):
                break
        _look_ahead(study, person)
        attend(study, person, timezone.now() - timedelta(hours=1))
        kinds[person.kind] += 1
        progress(min(kinds.total(), sessions or estimate), sessions or estimate)
    assignment.expire(study, timezone.now())
    return kinds


def _look_ahead(study: Study, person: Assessor) -> None:
    """Decode the next session's clips before its transaction, which on SQLite holds up the whole site."""
    choice = assignment.choose(study, seen=())
    for clip in [*choice.main, *choice.verification, *choice.practice]:
        person.know(clip["id"])


@transaction.atomic
def clear(study: Study) -> None:
    lock_study(study.pk)
    background.require_simulated(study)
    background.stop(study)
    assignment.erase(study, study.participants.all())
    drop_unfinished(study)
    study.releases.all().delete()
    discard_exports(study)
    discard_validations(study)
    simulated_gaze(study).delete()
    study.payouts.all().delete()
    Study.objects.filter(pk=study.pk).update(simulated=False)
    study.simulated = False
