"""A dataset is made of artifacts. Each is one file, or one clip's folder of PNGs."""

import hashlib
import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from processing.export.layout import picture_name


@dataclass(frozen=True)
class Artifact:
    path: str  # in the dataset
    key: str  # a digest of all that it was made from
    sha256: str  # of a folder: of its files, joined in order
    size: int
    pictures: int = 0  # how many files a folder holds
    facts: dict[str, Any] = field(default_factory=dict)  # what making it revealed
    participants: list[int] = field(default_factory=list)  # the ids of those whose views it is made of
    stored: str = ""  # its name in storage, if it is there
    members: str = ""  # in storage: what a zip's directory needs to know of its files
    draft: Path | None = None  # where it lies, if it is new and not yet put away

    def files(self, at: Path) -> list[Path]:
        """Its files, if the artifact lies at `at`."""
        return [at / picture_name(frame) for frame in range(self.pictures)] or [at]

    def file_path(self, number: int) -> str:
        """Of one of its files, in the dataset."""
        return f"{self.path}/{picture_name(number)}" if self.pictures else self.path

    def matches(self, at: Path) -> bool:
        try:
            return _checksum(self.files(at)) == (self.sha256, self.size)
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            return False

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "draft"}


# Given a path and a key: the artifact that an earlier export made of the same input, if it is still whole.
Finder = Callable[[str, str], Artifact | None]


@dataclass(frozen=True)
class Entry:
    """One clip of a dataset. It has no artifacts if it turned out to have no fixations."""

    name: str
    part: str
    info: dict[str, Any]
    artifacts: list[Artifact]


def key_of(*inputs: Any) -> str:
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


def drafted(path: str, key: str, draft: Path, **facts: Any) -> Artifact:
    return Artifact(path, key, *_checksum([draft]), facts=facts, draft=draft)


def drafted_pictures(path: str, key: str, draft: Path, pictures: Iterable[bytes]) -> Artifact:
    """Write the pictures into the new folder `draft`."""
    draft.mkdir()
    digest, size, count = hashlib.sha256(), 0, 0
    for content in pictures:
        (draft / picture_name(count)).write_bytes(content)
        digest.update(content)
        size, count = size + len(content), count + 1
    return Artifact(path, key, digest.hexdigest(), size, count, draft=draft)


def _checksum(files: Iterable[Path]) -> tuple[str, int]:
    digest, size = hashlib.sha256(), 0
    for path in files:
        with path.open("rb", buffering=0) as file:
            while block := file.read(1 << 16):
                digest.update(block)
                size += len(block)
    return digest.hexdigest(), size
