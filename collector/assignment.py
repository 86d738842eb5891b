"""Which clips a session gets, and the count of places held on each clip.

An open session holds a place on every clip of its plan. Any other session holds one for each of its
views that `counts`. All changes to that happen here, under the study's lock.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from itertools import islice
from random import Random
from typing import Any

from django.db import connection, transaction
from django.db.models import F, QuerySet

from collector import rows
from collector.models import Clip, Participant, Session, Study, View

_BATCH = 5000
_LOTS = 2**31 - 1  # a prime, so that multiplying lots shuffles them


def lock(study_id: int) -> None:
    """Hold the study until the transaction ends. Take it before any row of a session or a clip."""
    # On SQLite, every transaction holds the whole database already.
    if connection.vendor == "postgresql":
        rows.query("SELECT id FROM collector_study WHERE id = %s FOR NO KEY UPDATE", study_id)


def add_clip(study: Study, **fields: Any) -> Clip:
    main = fields.get("role", Clip.Role.MAIN) == Clip.Role.MAIN
    lot = Random(fields["name"]).randrange(_LOTS)
    return Clip.objects.create(study=study, wanted=study.first_wanted if main else 0, lot=lot, **fields)


def available(study: Study, role: str) -> QuerySet[Clip]:
    return Clip.objects.filter(study=study, role=role, withdrawn=False)


def neediest(study: Study, role: str, count: int, seen: Collection[int] = ()) -> list[dict[str, Any]]:
    """Clips by need, and then by lot. For practice and verification, the study's own come first."""
    unseen = f"AND id NOT IN ({rows.marks(len(seen))})" if seen else ""
    order = "need DESC, lot" if role == Clip.Role.MAIN else '"generated", need DESC, lot'
    return rows.query(
        "SELECT id, frames, width, height, need, question FROM collector_clip "
        f"WHERE study_id = %s AND role = %s AND NOT withdrawn {unseen} ORDER BY {order} LIMIT %s",
        *(study.pk, str(role), *seen, count),
    )


def has_room(study: Study, now: datetime, seen: Collection[int] = ()) -> bool:
    """Whether some clip that is not in `seen` needs a view."""

    def needy() -> bool:
        return any(clip["need"] > 0 for clip in neediest(study, Clip.Role.MAIN, 1, seen))

    return needy() or (expire(study, now) > 0 and needy())


def reserve(study: Study, seen: Collection[int], rng: Random, *, hold: bool) -> list[dict[str, Any]]:
    """A session's clips in order, or none if no clip needs a view. Call it in a transaction.

    The neediest clips are taken, with full ones to make up the number. Lots are drawn again at each use,
    so that no group of clips stays together.
    """
    verification = neediest(study, Clip.Role.VERIFICATION, study.verification_clips, seen)
    lock(study.pk)
    main = neediest(study, Clip.Role.MAIN, study.main_clips, seen)
    for clip in main:
        clip["question"] = ""  # left from when it was a verification clip
    if not main or (hold and main[0]["need"] <= 0):
        return []
    if hold:
        taken = [clip["id"] for clip in main + verification]
        rows.query(
            "UPDATE collector_clip SET held = held + 1, lot = (lot * %s + %s) %% %s "
            f"WHERE id IN ({rows.marks(len(taken))})",
            *(rng.randrange(1, _LOTS), rng.randrange(_LOTS), _LOTS, *taken),
        )
    upright = [clip for clip in main if clip["height"] > clip["width"]]
    return _interleave(rng, upright, [clip for clip in main if clip not in upright], verification)


def _interleave(rng: Random, *groups: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A random order in which each group is spread over the whole session."""
    places = [
        ((slot + rng.random()) / len(group), clip)
        for group in groups
        for slot, clip in enumerate(rng.sample(group, len(group)))
    ]
    return [clip for _, clip in sorted(places, key=lambda place: place[0])]


def _add_places(clip_ids: Iterable[int], sign: int) -> None:
    by_count = defaultdict(list)
    for clip_id, count in Counter(clip_ids).items():
        by_count[count].append(clip_id)
    for count, ids in by_count.items():
        Clip.objects.filter(pk__in=ids).update(held=F("held") + sign * count)


def _planned(sessions: Iterable[Session]) -> list[int]:
    return [pk for session in sessions if session.kind != Session.Kind.PREVIEW for pk in session.clip_ids]


def expire(study: Study, now: datetime) -> int:
    """Mark idle sessions as abandoned, which frees their places. Returns their number."""
    deadline = now - timedelta(minutes=study.reservation_minutes)
    idle = Session.objects.filter(study=study, state=Session.State.OPEN, active_at__lt=deadline)
    if not idle.exists():
        return 0
    with transaction.atomic():
        lock(study.pk)
        sessions = list(idle.select_for_update(no_key=True).only("kind", "plan")[:_BATCH])
        Session.objects.filter(pk__in=[s.pk for s in sessions]).update(state=Session.State.ABANDONED)
        _add_places(_planned(sessions), -1)
    return len(sessions)


@transaction.atomic
def revive(session: Session) -> None:
    """Someone came back to an abandoned session: it holds its places again, needed or not."""
    lock(session.study_id)
    session.refresh_from_db()
    if session.state == Session.State.ABANDONED:
        set_counted(session.study, session.views.values_list("pk", flat=True), False)
        session.state = Session.State.OPEN
        session.save(update_fields=["state"])
        _add_places(_planned([session]), +1)


@transaction.atomic
def set_counted(study: Study, view_ids: Iterable[int], counts: bool) -> None:
    """Make views fill their places, or free them. Those of open sessions and previews are left alone."""
    lock(study.pk)
    remaining = iter(view_ids)
    while batch := list(islice(remaining, _BATCH)):
        views = View.objects.filter(pk__in=batch, counts=not counts)
        settled = views.exclude(session__state=Session.State.OPEN).exclude(session__kind=Session.Kind.PREVIEW)
        clip_of = dict(settled.values_list("pk", "clip_id"))
        View.objects.filter(pk__in=clip_of).update(counts=counts)
        _add_places(clip_of.values(), +1 if counts else -1)


@transaction.atomic
def erase(study: Study, participants: QuerySet[Participant]) -> None:
    """Delete people with all their sessions and tracks. Their clips need views again."""
    lock(study.pk)
    sessions = Session.objects.filter(participant__in=participants)
    _add_places(_planned(sessions.filter(state=Session.State.OPEN).select_for_update(of=["self"])), -1)
    _add_places(View.objects.filter(session__in=sessions, counts=True).values_list("clip_id", flat=True), -1)
    participants.delete()
