"""The background worker: housekeeping in this process, and jobs in processes that it keeps alive."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable

from django.conf import settings
from django.db import connection

from processing import jobs

log = logging.getLogger(__name__)


def spawn(*arguments: object) -> subprocess.Popen:
    """Start one of our commands. It can tell from SALITRACE_PARENT when this process has died."""
    # -P: a folder named like one of our packages, where the user happens to be, must not stand in for it.
    line = [sys.executable, "-P", "-m", *map(str, arguments)]
    paths = os.pathsep.join(path or "." for path in sys.path)
    return subprocess.Popen(
        line, env=os.environ | {"SALITRACE_PARENT": str(os.getpid()), "PYTHONPATH": paths}
    )


def _repeat(action: Callable[[], None], seconds: float) -> None:
    parent = os.environ.get("SALITRACE_PARENT")
    while not parent or int(parent) == os.getppid():
        try:
            action()
        except Exception:
            log.exception("Background work failed, and will be tried again")
            connection.close()
        time.sleep(seconds)


def run_jobs() -> None:
    os.nice(10)  # assessors come first
    _repeat(jobs.run_due, 0.5)


def supervise(processes: int) -> None:
    from processing.housekeeping import keep_house

    celery = ("celery", "--quiet", "--app", settings.CELERY_APP, "worker", "--concurrency", processes)
    alone = ("--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel", "WARNING")
    lines = [celery + alone] if settings.BROKER_URL else [("django", "worker", "--runner")] * processes
    children = [spawn(*line) for line in lines]

    def look_around() -> None:
        for index, child in enumerate(children):
            if child.poll() is not None:
                children[index] = spawn(*lines[index])
        keep_house()

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        _repeat(look_around, 2)
    finally:
        for child in children:
            child.terminate()
