"""A simulated study of 18 s clips, and the site that serves it."""

import sys
from subprocess import DEVNULL
from typing import TYPE_CHECKING, Any

import numpy as np

from collector import tracks
from collector.screening import reaction
from processing.core.fixations import Track
from processing.simulation import crowd
from tests.support.paths import ROOT
from tests.support.services import Service, free_port

if TYPE_CHECKING:
    from collector.models import Session, Study

FRAMES = 540
SCREEN = {"width": 1920, "height": 1080, "ratio": 1}


def target(clip_id: int) -> Track:
    times = np.arange(0, 19_001, 50)
    return np.column_stack(
        [times, crowd.CENTRE + crowd.wander(times, np.random.default_rng(clip_id), 0.12, 900)]
    )


def make_study(name: str, clips: int, **settings: Any) -> "Study":
    from django.db import transaction

    from collector import assignment
    from collector.models import Study

    study = Study.objects.create(name=name, state="open", views_per_clip=10_000, **settings)
    size = {"width": 1920, "height": 1080, "source_width": 1920, "source_height": 1080, "frames": FRAMES}
    with transaction.atomic():
        for number in range(clips + 12):
            role = "main" if number < clips else "verification"
            assignment.add_clip(study, name=f"clip{number}", role=role, file="clip.mp4", **size)
        assignment.add_clip(study, name="practice", role="practice", file="clip.mp4", **size)
    return study


def watching_session(study: "Study", token: str) -> "Session":
    """A newcomer's session, with its clips reserved, and not yet saved. Call it in a transaction."""
    from collector import plan
    from collector.models import Participant, Session
    from collector.models.session import digest

    person = Participant.objects.create(study=study, worker_id=token, crowd_id=token)
    session = Session(study=study, participant=person, token_hash=digest(token))
    session.plan = plan.watching(session, set())
    session.clip_count = len(session.clip_ids)
    return session


class Tracks:
    """Simulated tracks that cost little: a clip's usual track, plus one of many hands' drift."""

    def __init__(self, study: "Study") -> None:
        self._rng = rng = np.random.default_rng(0)
        self._usual = {pk: crowd.honest(target(pk), rng) for pk in study.clips.values_list("pk", flat=True)}
        times = crowd.clock(target(0))
        self._drifts = [crowd.wander(times, rng, 0.03, 700) for _ in range(5000)]

    def on(self, clip_id: int) -> Track:
        track = self._usual[clip_id].copy()
        track[:, 1:] += self._drifts[self._rng.integers(len(self._drifts))]
        return track

    def lap(self, session: "Session") -> Track:
        """Round the reaction test's square."""
        path = reaction.path(session.seed, session.step)
        times = crowd.clock(path)
        return np.column_stack([times, *(np.interp(times, path[:, 0], path[:, axis]) for axis in (1, 2))])

    def store(self, session: "Session", steps: list[dict]) -> None:
        from collector.models import View

        View.objects.bulk_create(
            View(
                session=session,
                clip_id=step["clip"],
                position=step["position"],
                track=tracks.encode(self.on(step["clip"])),
            )
            for step in steps
            if step["kind"] == "clip"
        )


def site(*options: str) -> Service:
    port = free_port()
    return Service(
        sys.executable, ROOT / "manage.py", "serve", "--port", port, *options, port=port, stdout=DEVNULL
    )
