"""Keeping a simulated crowd at one size: whoever finishes leaves their seat to a newcomer."""

import asyncio
import time
from random import Random

from django.db import connection, transaction

from benchmarks.server.browser import Browser, Failure, Line, positions
from benchmarks.server.study import Tracks, watching_session
from collector import plan
from collector.models import Session, Study


def begin_sessions(study: Study, tracks: Tracks, people: int, asks_for_clips: bool) -> dict[str, Session]:
    """Sessions by their tokens, each at a clip of its own, with the views before that stored."""
    sessions = {}
    for number in range(people):
        token = f"{number:032}"
        with transaction.atomic():
            session = watching_session(study, token)
            shown = [index for index, step in enumerate(session.plan) if step["kind"] in plan.SHOWN]
            session.step = session.resumed_step = shown[number % len(shown)]
            session.sent = positions(plan.fetchable(session) if asks_for_clips else session.plan)
            session.save()
            tracks.store(session, session.plan[: session.step])
        sessions[token] = session
    connection.cursor().execute("ANALYZE")
    return sessions


async def hold(study: Study, line: Line, tracks: Tracks, under_way: dict[str, Session], end: float) -> int:
    """Keep the crowd at its size until `end`. Returns the number of errors."""
    errors, rng = [], Random(0)

    async def seat(token: str) -> None:
        visit = Browser(study, line, tracks, token).go_on(under_way[token], done=rng.random())
        while True:
            try:
                await visit
            except Failure as failure:
                errors.append(failure)
                await asyncio.sleep(1)
            visit = Browser(study, line, tracks).arrive()

    seats = [asyncio.create_task(seat(token)) for token in under_way]
    ended, _ = await asyncio.wait(seats, timeout=end - time.monotonic())
    for task in ended:
        task.result()  # a seat ends only on a fault of the benchmark's own
    for failure in errors[:5]:
        print("  error:", failure)
    return len(errors)
