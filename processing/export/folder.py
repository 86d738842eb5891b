"""The folder that a dataset is written to, and the ledger of what exports have put there.

A piece is made under `.salitrace/drafts`, entered in the ledger, and only then moved to its place. So a kill
leaves no half-written file in the dataset, and none that the next export would not know as its own.
"""

import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock, Timeout

from processing.core.errors import InputError
from processing.export.layout import MANIFEST
from processing.export.pieces import Piece


@dataclass(frozen=True)
class Earlier:
    """Some of a folder's pieces. It is small, so that it can be sent to another process."""

    root: Path
    pieces: dict[str, Piece]

    def find(self, path: str, key: str) -> Piece | None:
        piece = self.pieces.get(path)
        return piece if piece and piece.key == key and piece.matches(self.root / path) else None


@dataclass
class Changes:
    written: int = 0  # clips that were not up to date
    repaired: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    spared: list[str] = field(default_factory=list)


class Folder:
    def __init__(self, root: Path, owner: str) -> None:
        self.root, self._owner = root, owner
        self._ledger = root / ".salitrace" / "ledger"
        self._drafts = root / ".salitrace" / "drafts"
        self._pieces = self._read_ledger()
        self.find = Earlier(root, self._pieces).find
        self.changes = Changes()
        self._wanted = {MANIFEST}
        self.clear_drafts()
        self._write_ledger()

    def earlier(self, paths: Iterable[str]) -> Earlier:
        return Earlier(self.root, {path: self._pieces[path] for path in paths if path in self._pieces})

    def new_drafts(self) -> Path:
        self._drafts.mkdir(exist_ok=True)
        return Path(tempfile.mkdtemp(dir=self._drafts))

    def clear_drafts(self) -> None:
        shutil.rmtree(self._drafts, ignore_errors=True)

    def require_free(self, paths: Iterable[str]) -> None:
        """Refuse before any work if a file that no export wrote is in the way."""
        for path in paths:
            target = self.root / path
            if path not in self._pieces:
                _refuse_existing(
                    target.glob("[0-9]*.png") if target.is_dir() and not target.suffix else [target]
                )

    def put_clip(self, pieces: list[Piece]) -> None:
        self.changes.written += any(piece.draft for piece in pieces)
        for piece in pieces:
            self._put(piece)

    def finish(self, pieces: list[Piece]) -> None:
        """Put the closing pieces, remove what this export has no use for, and then put the manifest."""
        for piece in pieces[:-1]:
            self._put(piece)
        self._remove_unwanted()
        for manifest in pieces[-1:]:
            self._put(manifest)
        self._write_ledger()

    def _put(self, piece: Piece) -> None:
        """Move a piece's draft, if it has one, to its place."""
        self._wanted.add(piece.path)
        if piece.draft is None:
            return
        target, old = self.root / piece.path, self._pieces.get(piece.path)
        whole = old is not None and old.matches(target)
        if old and whole and old.sha256 == piece.sha256:
            self._enter(piece)
            return
        if old and not whole:
            self.changes.repaired.append(piece.path)
        self._withdraw_manifest()
        if old:
            self._delete(old)
        if os.path.lexists(target):
            _refuse_existing(piece.files(target))
        self._enter(piece)
        target.parent.mkdir(parents=True, exist_ok=True)
        # A folder of PNGs is still there if someone keeps a file of their own in it.
        moves = zip(piece.files(piece.draft), piece.files(target), strict=True)
        for source, destination in moves if target.is_dir() else [(piece.draft, target)]:
            source.rename(destination)

    def _remove_unwanted(self) -> None:
        for path in sorted(self._pieces.keys() - self._wanted):
            self._withdraw_manifest()
            piece, target = self._pieces.pop(path), self.root / path
            if target.is_file() and not piece.matches(target):
                self.changes.spared.append(path)
            elif target.exists():
                self._delete(piece)
                self.changes.removed.append(path)

    def _withdraw_manifest(self) -> None:
        """The manifest says that the dataset is whole, so it goes before anything else changes."""
        if manifest := self._pieces.pop(MANIFEST, None):
            target = self.root / MANIFEST
            if target.exists() and not manifest.matches(target) and MANIFEST not in self.changes.repaired:
                self.changes.repaired.append(MANIFEST)
            target.unlink(missing_ok=True)
            self._write_ledger()

    def _delete(self, piece: Piece) -> None:
        for file in piece.files(self.root / piece.path):
            file.unlink(missing_ok=True)
        for folder in (Path(piece.path), *Path(piece.path).parents[:-1]):
            with suppress(OSError):  # only empty folders go
                (self.root / folder).rmdir()

    def _enter(self, piece: Piece) -> None:
        piece = replace(piece, draft=None, stored="")
        if self._pieces.get(piece.path) != piece:
            self._pieces[piece.path] = piece
            with self._ledger.open("a") as ledger:
                ledger.write(json.dumps(piece.as_json(), sort_keys=True) + "\n")

    def _read_ledger(self) -> dict[str, Piece]:
        if not self._ledger.exists():
            return {}
        # What follows the last line break is nothing, or a line that a kill cut short.
        lines = self._ledger.read_bytes().split(b"\n")[:-1]
        try:
            owner, pieces = json.loads(lines[0]), [Piece(**json.loads(line)) for line in lines[1:]]
        except (ValueError, TypeError, IndexError) as error:
            raise InputError(f"{self._ledger} is damaged. Export to a new folder.") from error
        if pieces and owner != self._owner:
            raise InputError(f"{self.root} holds the dataset of another study. Export to another folder.")
        return {piece.path: piece for piece in pieces}

    def _write_ledger(self) -> None:
        records = [self._owner, *(piece.as_json() for _, piece in sorted(self._pieces.items()))]
        draft = self._ledger.with_suffix(".new")
        draft.write_text("".join(json.dumps(record, sort_keys=True) + "\n" for record in records))
        draft.replace(self._ledger)


@contextmanager
def open_folder(root: Path, owner: str) -> Iterator[Folder]:
    """Hold the folder against other exports. `owner` tells one study from another."""
    if root.exists() and not root.is_dir():
        raise InputError(f"{root} is a file. Give a folder for the dataset.")
    (root / ".salitrace").mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(root / ".salitrace" / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another export is writing to {root}. Wait for it to end.") from None
    with lock:
        folder = Folder(root, owner)
        try:
            yield folder
        finally:
            folder.clear_drafts()


def _refuse_existing(files: Iterable[Path]) -> None:
    for file in filter(os.path.lexists, files):
        raise InputError(
            f"{file} is in the way, and no export wrote it. Move it, or export to another folder."
        )
