"""The commands that run until they are stopped. Each is timed until it has done one thing."""

import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from subprocess import DEVNULL
from urllib.request import urlopen

from django.core.files import File

from benchmarks.common import ROOT
from benchmarks.features import population
from benchmarks.features.table import Kind, Row, Table
from collector.models import Study
from processing.export.background import start_export
from processing.importing.tracks.uploads import accept_tables
from processing.jobs.queue import UNFINISHED
from processing.models import Job
from tests.support.services import Service, eventually, free_port

_PATIENCE_SECONDS = 1800


def _family(pid: int) -> list[Path]:
    """The folders in /proc of a process and of all that it started."""
    folder = Path(f"/proc/{pid}")
    children = " ".join(path.read_text() for path in folder.glob("task/*/children")).split()
    return [folder, *(member for child in children for member in _family(int(child)))]


def _cpu_seconds(process: Path) -> float:
    fields = (process / "stat").read_text().rpartition(")")[2].split()
    ticks = fields[11:15]  # user and system, its own and those of its children that have ended
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def _peak_mb(process: Path) -> float:
    found = re.search(r"VmHWM:\s*(\d+) kB", (process / "status").read_text())
    return int(found[1]) / 1024 if found else 0  # one that has just ended has none


def _measure(table: Table, name: str, arguments: list[object], is_done: Callable[[], bool]) -> None:
    start = time.perf_counter()
    with Service(sys.executable, ROOT / "manage.py", *arguments, stdout=DEVNULL, stderr=DEVNULL) as service:
        eventually(lambda: service.process.poll() is not None or is_done(), _PATIENCE_SECONDS)
        if service.process.returncode is not None:
            raise RuntimeError(f"{arguments[0]} ended with status {service.process.returncode}.")
        seconds, family = time.perf_counter() - start, _family(service.process.pid)
        table.add(
            Row(Kind.COMMAND, name, seconds, sum(map(_cpu_seconds, family)), max(map(_peak_mb, family)))
        )
    table.reached.add(str(arguments[0]))


def worker(table: Table, study: Study) -> None:
    """It leaves the console an export to download, and an upload of truth to preview."""
    start_export(study, usable_only=True)
    with population.gaze_table(study).open("rb") as file:
        accept_tables(study, [File(file, "gaze.csv")])
    unfinished = study.jobs.filter(state__in=UNFINISHED)
    _measure(table, "worker, the console's export", ["worker"], lambda: not unfinished.exists())
    if failed := study.jobs.filter(state=Job.State.FAILED).first():
        raise RuntimeError(f"{failed.label}: {failed.error}")


def serve(table: Table) -> None:
    port = free_port()

    def answers() -> bool:
        with urlopen(f"http://127.0.0.1:{port}/login/") as response:
            return response.status == 200

    _measure(table, "serve, until it answers", ["serve", "--web-only", "--port", port], answers)
