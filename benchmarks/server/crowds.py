"""A steady simulated crowd in a study with default settings, while the background work runs."""

import asyncio
import gc
import os
import time
from dataclasses import dataclass
from statistics import median

import numpy as np

from benchmarks.common import RUNS, start_django
from benchmarks.server.study import Tracks, make_study, site

CLIP_BYTES = 8_000_000  # of 18 s in FullHD
_SETTLING_SECONDS = 25  # a clip's round: until then, nobody who was under way has fetched a clip


@dataclass(frozen=True)
class Outcome:
    requests: float  # a second
    uploads: int
    errors: int
    lost: int
    judged: int  # sessions that the background work gave a verdict meanwhile
    p99_ms: list[float]  # of each spell

    @property
    def clean(self) -> bool:
        return self.uploads > 0 and not self.errors and not self.lost

    @property
    def usual_p99_ms(self) -> float:
        return median(self.p99_ms)

    def __str__(self) -> str:
        spells = ", ".join(f"{ms:.0f}" for ms in self.p99_ms)
        return (
            f"{self.requests:.0f} requests/s, {self.uploads} uploads, {self.errors} errors, "
            f"{self.lost} lost, {self.judged} sessions judged, "
            f"99th percentile {self.usual_p99_ms:.1f} ms ({spells})"
        )


def measure(database_url: str, people: int, spell_seconds: float, asks_for_clips: bool) -> Outcome:
    """On PostgreSQL the clips' bytes are left to nginx, as in a deployment. On SQLite `serve` sends them."""
    # The whole crowd comes from one address.
    os.environ.update(SALITRACE_START_RATE="100000/s", SALITRACE_ACCEL_PREFIX="/apart/" * bool(database_url))
    media = start_django(database_url) / "media"
    from benchmarks.server import seats
    from benchmarks.server.browser import Line
    from collector.models import View
    from processing.models import Verdict

    media.mkdir()
    (media / "clip.mp4").write_bytes(os.urandom(CLIP_BYTES))
    study = make_study("crowd", 2000)
    tracks = Tracks(study)
    under_way = seats.begin_sessions(study, tracks, people, asks_for_clips)
    gc.freeze()
    with site() as served:
        line = Line(served.port, asks_for_clips)
        start = time.monotonic() + _SETTLING_SECONDS
        errors = asyncio.run(seats.hold(study, line, tracks, under_way, start + RUNS * spell_seconds))
    began, seconds = np.array(line.latencies).T
    spell = (began - start) // spell_seconds
    stored = set(View.objects.values_list("session", "clip"))
    return Outcome(
        requests=np.count_nonzero(spell >= 0) / (RUNS * spell_seconds),
        uploads=len(line.acknowledged),
        errors=errors,
        lost=len(set(line.acknowledged) - stored),
        judged=Verdict.objects.count(),
        p99_ms=[1000 * float(np.percentile(seconds[spell == number], 99)) for number in range(RUNS)],
    )
