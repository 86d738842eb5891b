"""The folder that a dataset is written to.

New artifacts wait among the drafts until `finish`, so an export that fails leaves the dataset as it was. Then
they are entered in the ledger, and only then moved to their places. So a kill leaves no half-written file in
the dataset, and none that the next export would not know as its own.
"""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock, Timeout

from processing.export import ledger
from processing.export.artifacts import Artifact
from processing.export.drafts import Drafts
from processing.export.layout import MANIFEST
from processing.export.unsafe_folders import is_release
from salitrace.datasets.layouts import PRIVATE
from salitrace.errors import InputError
from salitrace.support.files import publish

_STRANGER = "the dataset of another study, or of a subgroup"


@dataclass(frozen=True)
class Earlier:
    """Some of a folder's artifacts and drafts. It is small, so that it can be sent to another process."""

    root: Path
    artifacts: list[Artifact]

    def find(self, path: str, key: str) -> Artifact | None:
        alike = (artifact for artifact in self.artifacts if (artifact.path, artifact.key) == (path, key))
        return next((one for one in alike if one.matches(one.draft or self.root / path)), None)


@dataclass
class Changes:
    written: int = 0  # clips that were not up to date
    repaired: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    spared: list[str] = field(default_factory=list)


class Folder:
    def __init__(self, root: Path, owner: str, other_owners: dict[str | None, str]) -> None:
        self.root, self._owner = root, owner
        last_owner, self.placed = ledger.read(root)
        if last_owner != owner:
            if self.placed:
                raise InputError(
                    f"{root} holds {other_owners.get(last_owner, _STRANGER)}. Export to another folder."
                )
            shutil.rmtree(root / ledger.DRAFTS, ignore_errors=True)
        self.drafts = Drafts(root / ledger.DRAFTS)
        self.wanted: dict[str, Artifact] = {}  # the new dataset. Those with a draft are not in place yet
        self.changes = Changes()
        # Now, so that an erasure can tell whose drafts these are.
        publish(ledger.draft(root, owner, self.placed.values()), root / ledger.LEDGER)

    def earlier(self, paths: Collection[str]) -> Earlier:
        known = (self.placed, self.drafts.artifacts)
        found = [artifacts[path] for artifacts in known for path in paths if path in artifacts]
        return Earlier(self.root, found)

    def find(self, path: str, key: str) -> Artifact | None:
        return self.earlier([path]).find(path, key)

    def require_free(self, paths: Iterable[str]) -> None:
        """Refuse before any work if a file that no export wrote is in the way."""
        for path in paths:
            target = self.root / path
            if path not in self.placed:
                _refuse_existing(
                    target.glob("[0-9]*.png") if target.is_dir() and not target.suffix else [target]
                )

    def add_clip(self, artifacts: list[Artifact]) -> None:
        self.changes.written += any(artifact.draft for artifact in artifacts)
        self.add(artifacts)

    def add(self, artifacts: list[Artifact]) -> None:
        """Make artifacts part of the new dataset. Nothing changes in the present one yet."""
        for artifact in artifacts:
            artifact = replace(artifact, stored="", members="")
            if artifact.draft and (old := self.placed.get(artifact.path)):
                if not old.matches(self.root / artifact.path):
                    self.changes.repaired.append(artifact.path)
                # The manifest goes at any change, so its draft is kept even if it is the same.
                elif old.sha256 == artifact.sha256 and artifact.path != MANIFEST:
                    artifact = replace(artifact, draft=None)
            self.wanted[artifact.path] = self.drafts.keep(artifact) if artifact.draft else artifact

    def finish(self) -> None:
        """Replace the present dataset with the new one."""
        new = [artifact for artifact in self.wanted.values() if artifact.draft and artifact.path != MANIFEST]
        unwanted = sorted(self.placed.keys() - self.wanted.keys())
        if new or unwanted or not self.wanted[MANIFEST].matches(self.root / MANIFEST):
            new.append(self.wanted[MANIFEST])
        # What may fail comes before the first change.
        for artifact in new:
            self._require_room(artifact)
        new_ledger = ledger.draft(self.root, self._owner, self.wanted.values())
        # The manifest says that the dataset is whole, so it goes first and comes back last.
        for artifact in reversed(new):
            if old := self.placed.get(artifact.path):
                self._delete(old)
        self._remove(unwanted)
        publish(new_ledger, self.root / ledger.LEDGER)
        self.placed = dict(self.wanted)
        for artifact in new:
            self._move_in(artifact)
        self.drafts.artifacts.clear()

    def withdraw(self, paths: Collection[str]) -> None:
        """Remove artifacts from the present dataset, which is then no longer whole."""
        if manifest := self.placed.pop(MANIFEST, None):
            self._delete(manifest)
        self._remove(sorted(self.placed.keys() & paths))
        publish(ledger.draft(self.root, self._owner, self.placed.values()), self.root / ledger.LEDGER)

    def _require_room(self, artifact: Artifact) -> None:
        target, old = self.root / artifact.path, self.placed.get(artifact.path)
        if os.path.lexists(target):
            ours = len(old.files(target)) if old else 0
            _refuse_existing(artifact.files(target)[ours:])

    def _move_in(self, artifact: Artifact) -> None:
        assert artifact.draft
        target = self.root / artifact.path
        target.parent.mkdir(parents=True, exist_ok=True)
        # A folder of PNGs is still there if someone keeps a file of their own in it.
        if target.is_dir():
            for source, destination in zip(
                artifact.files(artifact.draft), artifact.files(target), strict=True
            ):
                source.rename(destination)
        else:
            artifact.draft.rename(target)

    def _remove(self, paths: list[str]) -> None:
        for path in paths:
            artifact, target = self.placed.pop(path), self.root / path
            if target.is_file() and not artifact.matches(target):
                self.changes.spared.append(path)
            elif target.exists():
                self._delete(artifact)
                self.changes.removed.append(path)

    def _delete(self, artifact: Artifact) -> None:
        for file in artifact.files(self.root / artifact.path):
            file.unlink(missing_ok=True)
        remove_empty_folders(self.root, artifact.path)


@contextmanager
def open_folder(
    root: Path, owner: str, other_owners: dict[str | None, str] | None = None
) -> Iterator[Folder]:
    """Hold the folder against other exports.

    `owner` tells one dataset from another. `other_owners` has the words for those of the same study.
    """
    if root.exists() and not root.is_dir():
        raise InputError(f"{root} is a file. Give a folder for the dataset.")
    if is_release(root) or is_release(root / PRIVATE):
        raise InputError(f"{root} holds a release, which never changes. Export to another folder.")
    is_first = not (root / ledger.OURS).exists()
    (root / ledger.OURS).mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(root / ledger.LOCK).acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another export is writing to {root}. Wait for it to end.") from None
    with lock:
        folder = Folder(root, owner, other_owners or {})
        try:
            yield folder
        finally:
            with suppress(OSError):  # the next export tidies too
                folder.drafts.tidy()
                folder.drafts.root.rmdir()
                if is_first and not folder.placed:  # it was refused, and the folder may be anyone's
                    _remove_ledger(root)


def _remove_ledger(root: Path) -> None:
    """The lock goes after the ledger, since another export can start once it has gone."""
    (root / ledger.LEDGER).unlink()
    (root / ledger.LOCK).unlink()
    (root / ledger.OURS).rmdir()


def remove_empty_folders(root: Path, path: str) -> None:
    """From `path` up to `root`, which stays."""
    for folder in (Path(path), *Path(path).parents[:-1]):
        with suppress(OSError):
            (root / folder).rmdir()


def _refuse_existing(files: Iterable[Path]) -> None:
    for file in filter(os.path.lexists, files):
        raise InputError(
            f"{file} is in the way, and no export wrote it. Move it, or export to another folder."
        )
