"""Session starts and uploads a second, in an empty study, a full one, and one of ten times the clips."""

import json
import os
import secrets
import sys
from statistics import median
from typing import TYPE_CHECKING

import numpy as np
from django.db import connection, transaction

from benchmarks.common import ROOT, RUNS, start_django
from benchmarks.server import bare, load
from benchmarks.server.study import SCREEN, make_study, site, target, watching_session
from collector import tracks
from processing.simulation import crowd
from tests.support.services import Service, free_port

if TYPE_CHECKING:
    from collector.models import Study

TRACK = crowd.honest(target(0), np.random.default_rng(0))


def _finish_sessions(study: "Study", count: int) -> None:
    from django.utils import timezone

    from collector.models import View

    blob = tracks.encode(TRACK)
    for number in range(count):
        with transaction.atomic():
            session = watching_session(study, f"simulated-{study.pk}-{number}")
        session.state, session.number, session.finished_at = "finished", 1, timezone.now()
        session.save()
        View.objects.bulk_create(
            View(session=session, clip_id=pk, track=blob, counts=True) for pk in session.clip_ids
        )


def _json(body: dict) -> bytes:
    return json.dumps(body, separators=(",", ":")).encode()


def _round(study: "Study", port: int, bare_port: int, count: int) -> tuple[float, float, float]:
    from collector.models import Consent, View
    from processing.simulation.assessor import wire

    tokens = [secrets.token_hex(16) for _ in range(count)]
    consent, url = Consent.of(study).version, f"/api/studies/{study.key}/sessions"
    device = _json({"screen": SCREEN, "mouse": True, "supported": True})
    # A start is two requests: the one that admits, and the last of the screening, which reserves 23 clips.
    starts = [
        (
            load.post(url, _json({"token": token, "worker": token, "consent": consent})),
            load.post("/api/session/steps/0", device, token),
        )
        for token in tokens
    ]
    start_rate, upload_rates, before = load.rate(port, starts), [], View.objects.count()
    watched = _json({"track": wire(TRACK), "screen": SCREEN, "dropped_frames": 0, "interruptions": []})
    # The first step after the screening is the practice clip, which stores nothing.
    study.sessions.filter(state="open").update(step=2, sent=[1, 2, 3])
    for step in (2, 3, 4):
        study.sessions.filter(state="open").update(active_at="2020-01-01T00:00Z")
        upload_rates.append(
            load.rate(port, [[load.post(f"/api/session/steps/{step}", watched, t)] for t in tokens])
        )
    assert View.objects.count() == before + 3 * count
    study.sessions.filter(state="open").update(state="abandoned")
    bare_rate = load.rate(bare_port, [[load.post("/", tracks.encode(TRACK))]] * 8 * count)
    return bare_rate, median(upload_rates), start_rate


def measure(database_url: str, quick: bool) -> tuple[float, float]:
    """The lowest shares of the baseline's rate, for uploads and for starts."""
    os.environ.update(SALITRACE_START_RATE="100000/s", SALITRACE_ACCEL_PREFIX="/apart/")
    start_django(database_url)
    connection.cursor().execute(f"{bare.TABLE}; SET synchronous_commit = off")  # for this set-up only
    clips, sessions, count = (50, 20, 30) if quick else (2000, 7000, 400)
    port, shares = free_port(), []
    baseline = Service(
        sys.executable, "-c", f"import {bare.__name__} as bare; bare.serve({port})", port=port, cwd=ROOT
    )
    print(f"{'clips':>6} {'finished':>9} {'bare/s':>8} {'uploads/s':>15} {'starts/s':>15}")
    with baseline, site("--web-only") as ours:
        for number, (size, finished) in enumerate([(clips, 0), (clips, sessions), (10 * clips, sessions)]):
            checks = dict.fromkeys(("sound_check", "reaction_test", "connection_check"), False)
            study = make_study(f"rates{number}", size, **checks)
            _finish_sessions(study, finished)
            connection.cursor().execute("VACUUM ANALYZE")
            connection.cursor().execute("CHECKPOINT")
            _round(study, ours.port, port, count // 2)  # warms every thread of both up
            rates = np.median([_round(study, ours.port, port, count) for _ in range(RUNS)], axis=0)
            shares.append(rates[1:] / rates[0])
            cells = (f"{rate:7.0f} ({rate / rates[0]:5.1%})" for rate in rates[1:])
            print(f"{size:6} {finished:9} {rates[0]:8.0f}", *cells, flush=True)
    uploads, starts = np.min(shares, axis=0)
    return uploads, starts
