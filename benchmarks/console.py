"""Times the console's pages on a full simulated study, on SQLite. It needs about 1 GB of disk."""

import random
import time
from decimal import Decimal
from statistics import median
from typing import TYPE_CHECKING

import numpy as np

from benchmarks.common import report, start_django
from benchmarks.server.study import make_study, target
from processing.core import crowd
from processing.core.quality_reasons import SCORES

if TYPE_CHECKING:
    from collector.models import Study

MOST_MS = 300
PAGES = ["", "setup/", "settings/", "clips/", "clips/1/", "clips/1/heat", "export/", "pay/"]
PAGES += ["review/", "review/?sort=agreement", "review/?q=77", "review/1/", "review/views/1"]


def _fill(study: "Study", sessions: int) -> None:
    """Rows of the real size, with random verdicts. One session in 25 is under way."""
    from django.utils import timezone

    from collector import tracks
    from collector.models import View
    from processing.models import Verdict

    rng, clips = random.Random(0), list(study.clips.values_list("pk", flat=True))
    blob = tracks.encode(crowd.honest(target(0), np.random.default_rng(0)))
    for number in range(sessions):
        shown = rng.sample(clips, 23)
        plan = [{"kind": "clip", "clip": pk, "frames": 540, "width": 1920, "height": 1080} for pk in shown]
        session = study.sessions.create(
            participant=study.participants.create(worker_id=f"{number:024x}"),
            state="finished" if (number + 1) % 25 else "open",
            finished_at=timezone.now(),
            plan=plan,
            clip_count=len(shown),
            prolific=True,
        )
        View.objects.bulk_create(View(session=session, clip_id=pk, track=blob, counts=True) for pk in shown)
        status, scores = "usable" if number % 5 else "excluded", {key: rng.random() for key in SCORES}
        Verdict.objects.create(session=session, status=status, doubt=rng.random(), scores=scores)


def run(quick: bool) -> bool:
    start_django()
    from django.contrib.auth.models import User
    from django.db import transaction
    from django.test import Client

    from processing.pay.ledger import issue

    clips, sessions = (30, 30) if quick else (2000, 7300)
    study, admin = make_study("full", clips, simulated=True), User.objects.create_superuser("admin")
    with transaction.atomic():
        _fill(study, sessions)
    issue(study, "approval", Decimal(2), admin)
    client = Client(headers={"Host": "localhost"})
    client.force_login(admin)

    def milliseconds(address: str) -> float:
        start = time.perf_counter()
        assert client.get(address).status_code == 200, address
        return 1000 * (time.perf_counter() - start)

    addresses = ["/", *(f"/studies/{study}/{page}" for page in PAGES)]
    times = {address: median(milliseconds(address) for _ in range(5)) for address in addresses}
    for address, ms in times.items():
        print(f"  {address:44}{ms:6.0f} ms")
    slowest = max(times.values())
    figure = f"the slowest page takes {slowest:.0f} ms with {clips:,} clips and {sessions:,} sessions"
    return report(f"{figure} (at most {MOST_MS} ms)", slowest <= MOST_MS)
