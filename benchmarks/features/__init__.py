"""Each command, page, download, API call and library call, on a small simulated study and a large one."""

import os
import socket

from benchmarks.common import apart, report, start_django
from benchmarks.features.table import Table, compare
from tests.support.prolific.server import StandIn

# Clips and sessions. Each clip has 70 views at both sizes, so the large study is 100 times the job.
SIZES = {"small": (20, 70), "large": (2000, 7000)}
JOB = SIZES["large"][0] // SIZES["small"][0]


def _start_stand_in(listener: socket.socket) -> StandIn:
    """Before Django reads its settings, so that no process of the benchmark can reach Prolific itself."""
    stand_in = StandIn(listener)
    os.environ.update(
        SALITRACE_PROLIFIC_URL=stand_in.url,
        SALITRACE_PROLIFIC_APP_URL=stand_in.url,
        SALITRACE_PROLIFIC_TOKEN=stand_in.token,
        SALITRACE_URL="http://testserver",  # the host of Django's test client
        no_proxy="127.0.0.1",
    )
    return stand_in


def _measure(size: str) -> Table:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        stand_in = _start_stand_in(listener)
        start_django()
        from benchmarks.features import course

        return course.follow(size, *SIZES[size], stand_in)


def run(quick: bool, size: str | None = None) -> bool:
    names = [size] if size else ["small"] if quick else list(SIZES)
    tables = {name: apart(_measure, name) for name in names}
    verdicts = []
    if len(tables) == len(SIZES):
        verdicts += compare(tables["small"], tables["large"], JOB)
    for table in tables.values():
        verdicts += table.verdicts()
    print()
    for figure, met in verdicts:
        report(figure, met)
    return all(met for _, met in verdicts)
