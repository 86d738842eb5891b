"""Reading a crowd platform's own list of submissions."""

from itertools import islice
from pathlib import Path
from typing import NamedTuple

from processing.tables.header import Column, NoHeader
from salitrace.errors import InputError

MAX_ROWS = 100_000
MAX_BYTES = 50 << 20
_HEADINGS = {
    "participant": (
        "participant id",
        "prolific pid",
        "prolific id",
        "worker id",
        "assignment:worker id",
        "worker",
    ),
    "submission": ("submission id", "assignment:assignment id", "assignment id", "session id"),
    "code": ("completion code", "entered code", "output:code", "survey code", "codes"),
    "status": ("assignment:status", "submission status"),
}
_COLUMNS = [Column(name, aliases, optional=True, blank=True) for name, aliases in _HEADINGS.items()]


class Listed(NamedTuple):
    """One row of the list."""

    row: int
    participant: str = ""
    submission: str = ""
    code: str | None = None  # None if the list has no such column
    status: str = ""


def read_submissions(path: Path) -> list[Listed]:
    from processing.tables.read import read_rows

    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is over {MAX_BYTES >> 20} MB. Is it the list of submissions?")
    try:
        rows = [Listed(row, **cells) for row, cells in islice(read_rows(path, _COLUMNS), MAX_ROWS + 1)]
    except NoHeader:
        rows = []
    if len(rows) > MAX_ROWS:
        raise InputError(f"{path.name} has over {MAX_ROWS:,} rows. Check it in parts.")
    if not any(row.participant or row.submission or row.code for row in rows):
        raise InputError(
            f"{path.name} lists no submissions. It needs rows under a heading such as "
            "Participant id, Submission id or Completion code."
        )
    return rows
