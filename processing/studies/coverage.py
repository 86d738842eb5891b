"""How many views the clips have, and what it takes to fill them."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from math import ceil

from collector import plan
from collector.models import Session, Study
from processing.models.prices import session_cost


def reserved(study: Study) -> Counter[int]:
    """The places that open sessions hold, by clip. `held` less these is the clip's counted views.

    Counting the views themselves would read every track from the disk.
    """
    watching = study.sessions.filter(state=Session.State.OPEN, kind=Session.Kind.CROWD, clip_count__gt=0)
    return Counter(pk for session in watching.only("plan", "study") for pk in session.clip_ids)


@dataclass(frozen=True)
class Coverage:
    views: list[int]  # of each main clip
    missing: list[int]
    wanted: int
    session_seconds: int

    @property
    def full_clips(self) -> int:
        return self.missing.count(0)

    @property
    def percent(self) -> int:
        return 100 * (self.wanted - sum(self.missing)) // self.wanted if self.wanted else 0


def coverage(study: Study) -> Coverage:
    clips = list(study.clips.in_dataset().values_list("pk", "held", "wanted", "frames"))
    taken = reserved(study)
    views = [max(held - taken[pk], 0) for pk, held, _, _ in clips]
    wanted = [clip[2] for clip in clips]
    frames = sum(clip[3] for clip in clips) / max(len(clips), 1)
    missing = [max(want - have, 0) for want, have in zip(wanted, views, strict=True)]
    return Coverage(views, missing, sum(wanted), plan.typical_seconds(study, len(clips), frames))


@dataclass(frozen=True)
class Needs:
    views: int
    # These are None if no session is kept, since then no number of them would be enough.
    sessions: int | None = None
    hours: float | None = None
    money: Decimal | None = None
    session_cost: Decimal | None = None


def needs(study: Study, have: Coverage, kept_share: float) -> Needs:
    """What is still needed, if this share of finished sessions is kept."""
    views, cost = sum(have.missing), session_cost(study)
    if not views:
        return Needs(0, 0, 0, Decimal(0))
    if not kept_share:
        return Needs(views)
    # Nobody sees a clip twice, so the neediest clip sets a floor.
    sessions = ceil(max([views / study.main_clips, *have.missing]) / kept_share)
    return Needs(views, sessions, sessions * have.session_seconds / 3600, sessions * cost, cost)
