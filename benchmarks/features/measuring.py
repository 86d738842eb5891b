"""Taking the cost of a command, a call or a request."""

import resource
import time
import tracemalloc
from collections.abc import Callable
from statistics import median
from typing import Any

from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from benchmarks.common import command
from benchmarks.features.table import Kind, Row, Table

REPEATS = 3


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_command(table: Table, name: str, *arguments: object) -> None:
    """As a user runs it, start-up included."""
    with table.attempt(name):
        before = _cpu_of_children()
        cost = command(*arguments)
        table.add(Row(Kind.COMMAND, name, cost.seconds, _cpu_of_children() - before, cost.peak_mb))
        table.reached.add(f"prolific {arguments[1]}" if arguments[0] == "prolific" else str(arguments[0]))


def _times(call: Callable[[], object]) -> tuple[float, float]:
    start, cpu = time.perf_counter(), time.process_time()
    call()
    return time.perf_counter() - start, time.process_time() - cpu


def once(kind: Kind, name: str, call: Callable[[], object]) -> Row:
    """For work over the whole study. Its memory is not traced, which would take several times as long."""
    return Row(kind, name, *_times(call))


def repeatedly(kind: Kind, name: str, call: Callable[[], object]) -> Row:
    """The median of three. A further call, which is not timed, gives the memory and the queries."""
    seconds, cpu = map(median, zip(*(_times(call) for _ in range(REPEATS)), strict=True))
    tracemalloc.start()
    try:
        with CaptureQueriesContext(connection) as queries:
            call()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    return Row(kind, name, seconds, cpu, peak / 2**20, len(queries))


def request_cost(table: Table, kind: Kind, name: str, request: Callable[[], Any]) -> Row:
    """Through Django's whole stack but no socket. Each is rolled back, so that it can be repeated."""

    def load() -> None:
        with transaction.atomic():
            response = request()
            # A page that refuses sends the user elsewhere, and would pass for a quick one.
            if response.status_code != 200:
                raise RuntimeError(f"The answer is {response.status_code}: {response.getvalue()[:300]!r}")
            for _ in response:
                pass
            table.reached.add(f"/{response.resolver_match.route}")
            transaction.set_rollback(True)

    return (once if kind == Kind.DOWNLOAD else repeatedly)(kind, name, load)
