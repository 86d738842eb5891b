"""The assessor's page and API, as a newcomer from Prolific goes through a whole session."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest.mock import patch

from django.core.cache import cache

from benchmarks.features.measuring import request_cost
from benchmarks.features.table import Kind, Table
from collector.models import Study
from collector.screening import connection
from processing.pay.prolific import budget
from tests.support.prolific.platform import new_id
from tests.support.visitor import Visitor

# What the browser fetches, and what it reports, at each kind of step. These are measured at the first.
_FETCHES = {"connection": "probe", "sound": "sound", "clip": "clips/1"}
_REPORTS = {"connection": ["probe/unreachable"], "clip": ["clips/1/unreachable", "clips/1/unplayable"]}


# Clips as tiny as these would otherwise be spared the connection check.
@patch.object(connection, "_ANY_LINE", 0)
def measure(table: Table, study: Study) -> None:
    def take(name: str, request: Callable[[], Any]) -> None:
        with table.attempt(name):
            table.add(request_cost(table, Kind.API, name, request))

    cache.clear()  # it may hold that no check is needed
    visitor = Visitor(study, new_id())
    client, remote = visitor.client, budget.required(study).link.prolific_id
    start = partial(visitor.start, prolific=True, submission=new_id(), platform_study=remote)
    take("the assessor's page", partial(client.get, study.get_absolute_url()))
    take("start", start)
    start()
    take("state", visitor.state)
    steps = defaultdict(list)
    while (session := visitor.session).state == "open":
        stage = session.stage
        if stage not in steps and stage in _FETCHES:
            take(f"get {_FETCHES[stage]}", partial(client.get, f"/api/session/{_FETCHES[stage]}"))
        step = partial(visitor.post, *visitor.perform())
        if stage not in steps:
            for path in _REPORTS.get(stage, []):
                take(path, partial(client.post, f"/api/session/{path}"))
        steps[stage].append(request_cost(table, Kind.API, f"the slowest {stage} step", step))
        step()
    for rows in steps.values():
        table.add(max(rows, key=lambda row: row.seconds))
    if session.state != "finished":
        raise RuntimeError(f"The session is {session.state} at {session.stage}, so steps were left out.")
