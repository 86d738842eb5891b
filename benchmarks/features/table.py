"""What was measured at one size, and whether it meets the targets."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum

MOST_REQUEST_MS, MOST_MB = 300, 500
# A call in this process has no start-up, so one that is linear grows just as the job does, give or take the
# noise in a few milliseconds. It is allowed this factor more.
_NOISE = 2
Verdict = tuple[str, bool]  # a figure in words, and whether its target is met


class Kind(StrEnum):
    COMMAND = "command"
    PAGE = "page"
    API = "API"
    DOWNLOAD = "download"  # its time follows its bytes, so only its growth has a target
    LIBRARY = "library"


@dataclass(frozen=True)
class Row:
    kind: Kind
    name: str
    seconds: float
    cpu_seconds: float
    peak_mb: float | None = None  # of a command's largest process, or what a call allocates
    queries: int | None = None

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"

    @property
    def is_request(self) -> bool:
        return self.kind in (Kind.PAGE, Kind.API)

    @property
    def is_short(self) -> bool:
        too_slow = self.is_request and self.seconds * 1000 > MOST_REQUEST_MS
        return too_slow or (self.peak_mb or 0) > MOST_MB

    def duration(self, seconds: float) -> str:
        return f"{seconds:8.1f} s " if self.kind == Kind.COMMAND else f"{seconds * 1000:8.1f} ms"


@dataclass
class Table:
    size: str
    rows: dict[str, Row] = field(default_factory=dict)
    checks: list[Verdict] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    reached: set[str] = field(default_factory=set)  # the features that ran, as `completeness` names them

    def print_heading(self) -> None:
        print(f"{'':58}{'time':>8}{'CPU':>12}{'memory':>13}{'queries':>9}", flush=True)

    def add(self, row: Row) -> None:
        if str(row) in self.rows:
            raise ValueError(f"Two rows are named {row}.")
        self.rows[str(row)] = row
        memory = "" if row.peak_mb is None else f"{row.peak_mb:.1f} MB"
        queries = "" if row.queries is None else row.queries
        times = f"{row.duration(row.seconds)} {row.duration(row.cpu_seconds)}"
        mark = "  SHORT" if row.is_short else ""
        print(f"{row.kind:9}{row.name:49}{times}{memory:>10}{queries:>9}{mark}", flush=True)

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        """A failure is noted and the run goes on, so that one run shows every gap."""
        try:
            yield
        except (Exception, SystemExit):  # `command` exits when a command fails
            self.failures.append(name)
            print(f"FAILED   {name}\n{traceback.format_exc()}", flush=True)

    def verdicts(self) -> list[Verdict]:
        rows = self.rows.values()
        found = [(f"{name} failed", False) for name in self.failures]
        found += [(f"{row} is over its limit", False) for row in rows if row.is_short]
        if requests := [row for row in rows if row.is_request]:
            slowest = max(requests, key=lambda row: row.seconds)
            figure = f"the slowest request, {slowest}, takes {slowest.seconds * 1000:.0f} ms"
            found.append((f"{figure} (target: {MOST_REQUEST_MS})", slowest.seconds * 1000 <= MOST_REQUEST_MS))
        memory = max((row.peak_mb or 0 for row in rows), default=0)
        found.append((f"nothing needs over {memory:.0f} MB a process (target: {MOST_MB})", memory <= MOST_MB))
        return [(f"{self.size}: {figure}", met) for figure, met in found + self.checks]


def compare(small: Table, large: Table, job: int) -> list[Verdict]:
    """Print the sizes side by side. Nothing may grow faster than the job."""
    print(f"\n{'':58}{'small':>8}{'large':>12}{'growth':>12}")
    growth = {}
    for name, big in large.rows.items():
        if little := small.rows.get(name):
            growth[name] = big.seconds / little.seconds
            times = f"{little.duration(little.seconds)} {big.duration(big.seconds)}"
            print(f"{big.kind:9}{big.name:49}{times}{growth[name]:8.1f}x")
    found = []
    for kind in Kind:
        limit = job if kind == Kind.COMMAND else job * _NOISE
        own = {name: times for name, times in growth.items() if large.rows[name].kind == kind}
        if own:
            most = max(own, key=own.__getitem__)
            figure = f"for {job}x the study, {most} grows most: {own[most]:.0f}x (target: {limit}x)"
            found.append((figure, own[most] <= limit))
    return found
