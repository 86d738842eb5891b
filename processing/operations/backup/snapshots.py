"""A backup folder: snapshots of the database, and the clips that they share. All else can be computed again.

    snapshots/0007-2026-03-01T020000Z/database.sqlite3    or database.pgdump
    snapshots/0007-2026-03-01T020000Z/snapshot.json       its checksum, and whose it is
    media/clips/SHA256.mp4
    database.sqlite3                                      the "undated" snapshot of the first release

The number gives the order, so that a wrong clock cannot make an old snapshot pass for the newest.
"""

import json
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from processing.operations.backup import database
from processing.operations.backup.clips import ClipFile, files_of
from processing.operations.backup.database import Damaged
from salitrace.errors import InputError
from salitrace.support.files import sha256
from salitrace.support.names import listed
from salitrace.support.reporting import counted

MANIFEST = "snapshot.json"
NAMED = 10  # in one message
_NAME = re.compile(r"([0-9]+)-[0-9-]{10}T[0-9]{6}Z")


@dataclass(frozen=True)
class Snapshot:
    folder: Path  # the backup's
    place: Path  # where its database lies
    number: int

    @property
    def undated(self) -> bool:
        return self.place == self.folder

    def __str__(self) -> str:
        return "undated" if self.undated else self.place.name

    @property
    def file(self) -> Path:
        for name in database.FILES.values():
            if (self.place / name).is_file():
                return self.place / name
        raise Damaged("its database is missing")

    def _recorded(self, key: str) -> str:
        try:
            return json.loads((self.place / MANIFEST).read_bytes())[key]
        except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
            raise Damaged(f"its {MANIFEST} is missing or unreadable") from error

    def installation(self) -> str | None:
        """None if it is too damaged to tell."""
        with suppress(Damaged):
            return self._recorded("installation")
        with suppress(Damaged, ValueError):
            return database.installation_of(self.file)
        return None

    def verify(self) -> None:
        """Raises Damaged unless its database is whole and worth restoring."""
        if self.undated:
            if not self.file.stat().st_size:
                raise Damaged("its database is empty")
            database.check(self.file)
        elif sha256(self.file) != self._recorded("sha256"):
            raise Damaged("its database does not match its checksum")
        if not database.rows(self.file, "collector_study"):
            raise Damaged("it holds no study")

    def clips(self) -> list[ClipFile]:
        return files_of(database.rows(self.file, "collector_clip"))

    def contents(self) -> str:
        studies = sorted(row["name"] for row in database.rows(self.file, "collector_study"))
        sessions = counted(len(database.rows(self.file, "collector_session")), "session")
        clips = counted(len(database.rows(self.file, "collector_clip")), "clip")
        return f"{listed(studies, NAMED)}, with {sessions} and {clips}"

    def delete(self) -> None:
        if self.undated:
            for name in database.FILES.values():
                (self.place / name).unlink(missing_ok=True)
        else:  # renamed first, so that no half of it is ever taken for a snapshot
            shutil.rmtree(self.place.rename(draft_of(self.folder)))


def named(clips: list[ClipFile]) -> str:
    return listed(sorted(clip.label for clip in clips), NAMED)


def draft_of(folder: Path) -> Path:
    return folder / "snapshots" / "partial"


def snapshots_in(folder: Path) -> list[Snapshot]:
    """The newest first."""
    found = [
        Snapshot(folder, place, int(match[1]))
        for place in folder.glob("snapshots/*")
        if (match := _NAME.fullmatch(place.name))
    ]
    if any((folder / name).is_file() for name in database.FILES.values()):
        found.append(Snapshot(folder, folder, 0))
    return sorted(found, key=lambda snapshot: (snapshot.number, str(snapshot)), reverse=True)


def choices(path: Path, wanted: str | None) -> list[Snapshot]:
    """The snapshots that a user means, the newest first. `path` is a backup's folder, or one snapshot's."""
    path = path.resolve()
    if _NAME.fullmatch(path.name) and path.parent.name == "snapshots":
        path, wanted = path.parent.parent, wanted or path.name
    found = snapshots_in(path)
    if not found:
        next(path.iterdir(), None)  # a folder that is missing or forbidden says so itself
        raise InputError(f"{path} holds no backup.")
    if wanted is None:
        return found
    for snapshot in found:
        if wanted in (str(snapshot), str(snapshot.number), f"{snapshot.number:04}"):
            return [snapshot]
    raise InputError(f"{path} has no snapshot {wanted!r}. It has {listed(map(str, found), NAMED)}.")
