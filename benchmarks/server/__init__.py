"""The assessor's API on PostgreSQL beside a bare Django view, then whole simulated crowds."""

from benchmarks.common import apart, report
from benchmarks.server import crowds, rates
from tests.support.services import Postgres

UPLOADS, STARTS = 0.17, 0.05  # the least shares of the bare view's rate
SLOWER = 10  # how many times the small crowd's 99th percentile the whole crowd's may be
SQLITE_P99_MS = 1000


def _crowd(database_url: str, people: int, spell_seconds: float, asks_for_clips: bool) -> crowds.Outcome:
    outcome = apart(crowds.measure, database_url, people, spell_seconds, asks_for_clips)
    where = f"{'PostgreSQL' if database_url else 'SQLite'}, {'with' if asks_for_clips else 'without'} clips"
    print(f"{where}, {people} at once: {outcome}", flush=True)
    return outcome


def _crowd_on_postgresql(people: int, spell_seconds: float, asks_for_clips: bool) -> crowds.Outcome:
    with Postgres() as postgres:
        return _crowd(postgres.url(), people, spell_seconds, asks_for_clips)


def run(quick: bool) -> bool:
    with Postgres() as postgres:
        uploads, starts = apart(rates.measure, postgres.url(), quick)
    small, whole, on_sqlite, spell = (30, 60, 30, 15) if quick else (100, 5000, 500, 40)
    few, all_of_them = (_crowd_on_postgresql(people, spell, False) for people in (small, whole))
    half = _crowd_on_postgresql(whole // 2, spell / 2, True)
    laptop = _crowd("", on_sqlite, spell / 4, True)
    slower = all_of_them.usual_p99_ms / few.usual_p99_ms
    results = [
        report(
            f"uploads: at least {uploads:.1%} of the bare view (target: {UPLOADS:.0%})", uploads >= UPLOADS
        ),
        report(f"starts: at least {starts:.1%} of the bare view (target: {STARTS:.0%})", starts >= STARTS),
        report(f"{whole} at once: no error, none lost", few.clean and all_of_them.clean),
        report(f"their 99th percentile: {slower:.1f}x that of {small} (target: {SLOWER}x)", slower <= SLOWER),
        report(f"{whole // 2} who ask for their clips too: no error, none lost", half.clean),
        report(f"`serve` on SQLite holds {on_sqlite}", laptop.clean and laptop.usual_p99_ms <= SQLITE_P99_MS),
    ]
    return all(results)
