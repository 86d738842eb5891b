"""What the benchmarks share."""

import atexit
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import django
from django.core.management import call_command

ROOT = Path(__file__).resolve().parent.parent
RUNS = 3  # a figure is the median of this many
_SCRATCH = tempfile.mkdtemp(prefix="salitrace-benchmark-")
atexit.register(shutil.rmtree, _SCRATCH, ignore_errors=True)


def samples() -> Path:
    if not os.environ.get("SALITRACE_SAMPLES"):
        sys.exit("Set SALITRACE_SAMPLES to the folder of sample files (see docs/performance.md).")
    return Path(os.environ["SALITRACE_SAMPLES"])


def scratch() -> Path:
    """A new folder that is removed at exit."""
    return Path(tempfile.mkdtemp(dir=_SCRATCH))


def start_django(database_url: str = "") -> Path:
    """Set Django up on an empty data folder, for this process and its commands. Returns that folder."""
    data = scratch()
    os.environ.update(
        SALITRACE_DATA=str(data),
        DJANGO_SETTINGS_MODULE="deploy.settings",
        DATABASE_URL=database_url,
        SALITRACE_BROKER="",
        SALITRACE_S3_BUCKET="",
    )
    django.setup()
    call_command("migrate", verbosity=0, skip_checks=True)
    return data


def apart(function: Callable, *arguments: object) -> Any:
    """In a process of its own, since Django takes one database for life."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function, *arguments).result()


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float  # of the largest process


def command(*arguments: object) -> Cost:
    """Run `salitrace ARGUMENTS` as a user would, start-up included."""
    # A child's peak starts at the size of the process that forked it, so a small one stands between.
    launcher = (
        "import resource, subprocess, sys; status = subprocess.call(sys.argv[1:], stdout=sys.stderr);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(status)"
    )
    line = [sys.executable, "-Sc", launcher, sys.executable, str(ROOT / "manage.py"), *map(str, arguments)]
    start = time.perf_counter()
    result = subprocess.run(line, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{arguments[0]} failed:\n{result.stderr}")
    return Cost(time.perf_counter() - start, int(result.stdout) / 1024)


def report(figure: str, met: bool) -> bool:
    print(f"{'met  ' if met else 'SHORT'}  {figure}")
    return met
