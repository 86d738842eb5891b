"""The views that a table holds: one for each pair of participant and video."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

from collector.models import Clip
from processing.tables.read import cell_error
from salitrace.errors import InputError

MAX_VIEWS = 1_000_000  # each is held in memory until the import ends
MAX_NAME = 200  # the length of `Participant.worker_id` and of `Reference.observer`


@dataclass
class TableView:
    table: str  # the file's name
    participant: str
    clip: Clip
    row: int  # its first, as a spreadsheet numbers it
    gaze: bool
    finished: bool
    samples: int = 0  # its rows so far
    trial: str = ""  # what a tracker's table calls this viewing


class TableViews(list[TableView]):
    """A table's views, numbered from 0 in the order in which it first names them."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._numbers: dict[tuple[str, str], int] = {}  # by participant and clip
        self._spellings: dict[str, str] = {}

    def spelling(self, name: str) -> str:
        """The table's first spelling of a participant's name, among those that look the same."""
        look = unicodedata.normalize("NFC", name).replace("\u00a0", " ")
        return self._spellings.setdefault(look, name)

    def add(self, part: TableView, max_rows: int) -> int:
        """Add some rows to their view, and return its number."""
        number = self._numbers.setdefault((part.participant, part.clip.name), len(self))
        if number == len(self):
            self.append(part)
        else:
            self[number].samples += part.samples
        view = self[number]
        for flag in ("gaze", "finished"):
            if getattr(view, flag) != getattr(part, flag):
                problem = f"it differs from row {view.row}, of the same view"
                raise cell_error(self._path, part.row, flag, problem)
        if view.trial != part.trial:
            raise InputError(
                f"{self._path.name}, row {part.row}: {view.participant!r} watched {view.clip.name!r} in row "
                f"{view.row} already. Keep one viewing, or give each its own participant name."
            )
        if len(part.participant) > MAX_NAME:
            raise cell_error(self._path, part.row, "participant", f"a name has at most {MAX_NAME} characters")
        if view.samples > max_rows:
            raise cell_error(self._path, part.row, "participant", "there are too many rows for one viewing")
        if number >= MAX_VIEWS:
            raise InputError(
                f"{self._path.name} has over {MAX_VIEWS:,} pairs of participant and video. Split it."
            )
        return number
