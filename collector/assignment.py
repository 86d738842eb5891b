"""Which clips a session gets, and how many views each clip has or is promised.

`Clip.held` is its reservations, one for each open session that plans it, plus its views that `counts`.
All changes to that happen here, under the study's lock.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet

from collector.locks import lock_study
from collector.models import Clip, Participant, Session, Study, View
from collector.readiness import CHECK_CLIPS, PRACTICE_CLIPS
from salitrace.support.batches import batches

ClipFacts = dict[str, Any]  # what a session's plan needs of a clip

_BATCH = 5000
_LOTS = 2**31 - 1  # a prime, so that multiplying lots shuffles them

# Built once, since building a query takes as long as running it, and every start runs these.
_FACTS = ("id", "frames", "width", "height", "need")
_IN_USE = Clip.objects.in_use()
_MAIN = _IN_USE.filter(role=Clip.Role.MAIN).order_by("-need", "lot").values(*_FACTS)
_NEEDY = _IN_USE.filter(role=Clip.Role.MAIN, need__gt=0)
# For practice and verification, the study's own clips come before generated ones.
_CHECKS = CHECK_CLIPS.order_by("superseded", "generated", "-need", "lot").values(*_FACTS, "role", "question")


def add_clip(study: Study, **fields: Any) -> Clip:
    main = fields.get("role", Clip.Role.MAIN) == Clip.Role.MAIN
    lot = Random(fields["name"]).randrange(_LOTS)
    return Clip.objects.create(study=study, wanted=study.first_wanted if main else 0, lot=lot, **fields)


def neediest(study: Study, role: str, count: int, seen: Collection[int] = ()) -> list[ClipFacts]:
    """Clips by need, and then by lot."""
    if role != Clip.Role.MAIN:
        return _first(_CHECKS.filter(study=study.pk), role, count, seen)
    return list(_neediest_main(study, count, seen))


def _neediest_main(study: Study, count: int, seen: Collection[int]) -> Iterable[ClipFacts]:
    clips = _MAIN.filter(study=study.pk)
    return (clips.exclude(pk__in=seen) if seen else clips)[:count]


def _first(checks: Iterable[ClipFacts], role: str, count: int, seen: Collection[int]) -> list[ClipFacts]:
    return [clip for clip in checks if clip["role"] == role and clip["id"] not in seen][:count]


def has_room(study: Study, now: datetime) -> bool:
    """Whether some clip needs a view."""
    needy = _NEEDY.filter(study=study.pk)
    return needy.exists() or (expire(study, now) > 0 and needy.exists())


@dataclass(frozen=True)
class Choice:
    """The clips that a person would be given now."""

    practice: list[ClipFacts]
    main: list[ClipFacts]
    verification: list[ClipFacts]
    is_whole_and_needed: bool


def choose(study: Study, seen: Collection[int], *, lock: bool = False) -> Choice:
    """The neediest clips that are not in `seen`, with full ones to make up the number."""
    checks = list(_CHECKS.filter(study=study.pk))  # a study has few of these
    practice = _first(checks, Clip.Role.PRACTICE, PRACTICE_CLIPS, ())
    verification = _first(checks, Clip.Role.VERIFICATION, study.verification_clips, seen)
    wanted = _neediest_main(study, study.main_clips, seen)
    if lock:
        lock_study(study.pk)  # as late as can be, since all starts pass through it one by one
    main = list(wanted)
    # Every session is paid in full, so it must hold over half of the clips that a newcomer would get.
    usual = len(neediest(study, Clip.Role.MAIN, study.main_clips)) if seen else len(main)
    whole = 2 * len(main) > usual and len(verification) == study.verification_clips
    return Choice(practice, main, verification, whole and main[0]["need"] > 0)


def reserve(choice: Choice, rng: Random, *, hold: bool) -> list[ClipFacts]:
    """A session's clips in order, or none if no whole session is needed. Choose them with `lock`.

    Without `hold` it is a preview, which takes whatever there is.
    """
    if not choice.main or (hold and not choice.is_whole_and_needed):
        return []
    if hold:
        # Lots are drawn again at each use, so that no group of clips stays together.
        new_lot = (F("lot") * rng.randrange(1, _LOTS) + rng.randrange(_LOTS)) % _LOTS
        taken = [clip["id"] for clip in choice.main + choice.verification]
        Clip.objects.filter(pk__in=taken).update(held=F("held") + 1, lot=new_lot)
    upright = [clip for clip in choice.main if clip["height"] > clip["width"]]
    horizontal = [clip for clip in choice.main if clip not in upright]
    return _interleave(rng, upright, horizontal, choice.verification)


def _interleave(rng: Random, *groups: list[ClipFacts]) -> list[ClipFacts]:
    """A random order in which each group is spread over the whole session."""
    moments = [
        ((slot + rng.random()) / len(group), clip)
        for group in groups
        for slot, clip in enumerate(rng.sample(group, len(group)))
    ]
    return [clip for _, clip in sorted(moments, key=lambda pair: pair[0])]


def _change_held(clip_ids: Iterable[int], sign: int) -> None:
    by_count = defaultdict(list)
    for clip_id, count in Counter(clip_ids).items():
        by_count[count].append(clip_id)
    for count, ids in by_count.items():
        Clip.objects.filter(pk__in=ids).update(held=F("held") + sign * count)


def _planned(sessions: Iterable[Session]) -> list[int]:
    return [pk for session in sessions if not session.is_preview for pk in session.clip_ids]


def replan(session: Session, steps: list[dict[str, Any]]) -> None:
    """Give an open session another plan, and move its reservations with it. Call it under the lock."""
    _change_held(_planned([session]), -1)
    session.plan, session.clip_count = steps, sum(step["kind"] == "clip" for step in steps)
    session.plan_version += 1
    session.save(update_fields=["plan", "clip_count", "plan_version"])
    _change_held(_planned([session]), +1)


def idle_since(study: Study, now: datetime) -> datetime:
    """A session whose step began before this moment is idle."""
    return now - timedelta(minutes=study.reservation_minutes)


def idle(study: Study, now: datetime) -> QuerySet[Session]:
    return study.sessions.filter(state=Session.State.OPEN, active_at__lt=idle_since(study, now))


def expire(study: Study, now: datetime) -> int:
    """Mark idle sessions as abandoned, which frees their reservations. Returns their number."""
    if not idle(study, now).exists():
        return 0
    with transaction.atomic():
        lock_study(study.pk)
        return abandon(idle(study, now))


def abandon(sessions: QuerySet[Session]) -> int:
    """Free the reservations of those that are open. Call it under the lock. Returns their number."""
    still_open = sessions.filter(state=Session.State.OPEN).select_for_update(no_key=True)
    found = list(still_open.only("study", "participant", "kind", "plan")[:_BATCH])
    Session.objects.filter(pk__in=[session.pk for session in found]).update(state=Session.State.ABANDONED)
    _change_held(_planned(found), -1)
    return len(found)


def reopen(session: Session, now: datetime) -> None:
    """An abandoned session reserves its clips again, needed or not. Call it under the lock."""
    set_counted(session.study, session.views.values_list("pk", flat=True), False)
    session.state, session.active_at, session.resumed_step = Session.State.OPEN, now, session.step
    session.save(update_fields=["state", "active_at", "resumed_step"])
    _change_held(_planned([session]), +1)


@transaction.atomic
def set_counted(study: Study, view_ids: Iterable[int], counts: bool) -> None:
    """Make views count towards their clips, or not. Those of open sessions and previews are left alone."""
    lock_study(study.pk)
    for batch in batches(view_ids, _BATCH):
        views = View.objects.filter(pk__in=batch, counts=not counts)
        settled = views.exclude(session__state=Session.State.OPEN).exclude(session__kind=Session.Kind.PREVIEW)
        clip_of = dict(settled.values_list("pk", "clip_id"))
        View.objects.filter(pk__in=clip_of).update(counts=counts)
        _change_held(clip_of.values(), +1 if counts else -1)


@transaction.atomic
def erase(study: Study, participants: QuerySet[Participant]) -> None:
    """Delete people with all their sessions and tracks. Their clips need views again."""
    lock_study(study.pk)
    sessions = Session.objects.filter(participant__in=participants)
    _change_held(_planned(sessions.filter(state=Session.State.OPEN).select_for_update(of=["self"])), -1)
    _change_held(View.objects.filter(session__in=sessions, counts=True).values_list("clip_id", flat=True), -1)
    participants.delete()
