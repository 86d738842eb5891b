"""A finished export as the challenge's downloads: a zip of each folder, and the documents as they are.

A zip is put together as it is sent. The database knows the length of each stretch of it, so a download that
resumes reads only the stored objects that it still needs.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from processing.export import stored, zipstream
from processing.export.artifacts import Artifact
from processing.export.layout import DOCUMENTS, FOLDERS
from processing.models import Export
from salitrace.errors import InputError

NAMES = (*(f"{folder}.zip" for folder in FOLDERS), *DOCUMENTS)
LOST = "Some of this export's stored files are missing or damaged. Export again, which makes only those."
_BLOCK = 1 << 18


class _Stretch(NamedTuple):
    length: int
    read: Callable[[], Iterable[bytes]]


def downloads(export: Export) -> dict[str, int]:
    """The name and the length of each download. Unpacked together they are the dataset."""
    return {name: export.downloads[name] for name in NAMES if name in export.downloads}


def sizes(artifacts: Iterable[Artifact]) -> dict[str, int]:
    """The length of each download that these artifacts make."""
    groups = defaultdict(list)
    for artifact in artifacts:
        groups[_download_of(artifact)].append(artifact)
    return {name: sum(part.length for part in _stretches(name, group)) for name, group in groups.items()}


def is_damaged(export: Export) -> bool:
    """As far as is known. A page cannot wait for thousands of objects to be looked at, as a download does."""
    return export.damaged or not stored.is_there(Artifact(**export.artifacts[-1]))


def checked_stream(export: Export, name: str, start: int, end: int) -> Iterator[bytes]:
    """Like `stream`, but it fails at once if it can, while the answer can still be a message."""
    blocks = _noting_damage(export, name, start, end)
    return chain([next(blocks)], blocks)


def _noting_damage(export: Export, name: str, start: int, end: int) -> Iterator[bytes]:
    try:
        if not stored.names(export.study_id) >= {artifact.stored for artifact in _artifacts_in(export, name)}:
            raise InputError(LOST)
        yield from stream(export, name, start, end)
    except InputError:
        Export.objects.filter(pk=export.pk).update(damaged=True)
        raise


def stream(export: Export, name: str, start: int = 0, end: int | None = None) -> Iterator[bytes]:
    """A slice of one of `downloads(export)`. It breaks off with an InputError at a damaged stored file."""
    end = export.downloads[name] if end is None else end
    position = 0
    for stretch in _stretches(name, _artifacts_in(export, name)):
        if position + stretch.length <= start:
            position += stretch.length
            continue
        for block in _in_blocks(stretch.read()):
            yield block[max(start - position, 0) : end - position]
            position += len(block)
            if position >= end:
                return


def _artifacts_in(export: Export, name: str) -> list[Artifact]:
    candidates = (
        (Artifact(**artifact) for artifact in export.artifacts)
        if name in DOCUMENTS
        else stored.artifacts_of(export)
    )
    return [artifact for artifact in candidates if _download_of(artifact) == name]


def _download_of(artifact: Artifact) -> str:
    return artifact.path if artifact.path in DOCUMENTS else f"{artifact.path.partition('/')[0]}.zip"


def _stretches(name: str, artifacts: list[Artifact]) -> list[_Stretch]:
    if name in DOCUMENTS:
        return [_Stretch(artifact.size, partial(_document, artifact)) for artifact in artifacts]
    contents, directory = [], []
    count = offset = 0
    for artifact in artifacts:
        files = artifact.pictures or 1
        names = files * len(artifact.file_path(0).encode())  # an artifact's files have names of one length
        contents.append(
            _Stretch(files * zipstream.HEADER_BYTES + names + artifact.size, partial(_files, artifact))
        )
        directory.append(
            _Stretch(files * zipstream.RECORD_BYTES + names, partial(_records, artifact, offset))
        )
        count, offset = count + files, offset + contents[-1].length
    ending = zipstream.ending(count, sum(stretch.length for stretch in directory), offset)
    return [*contents, *directory, _Stretch(len(ending), lambda: [ending])]


def _members(artifact: Artifact) -> Iterator[zipstream.Member]:
    for number, (size, crc) in enumerate(stored.sizes_and_crcs(artifact)):
        yield zipstream.Member(artifact.file_path(number).encode(), size, crc)


def _document(artifact: Artifact) -> Iterator[bytes]:
    for blocks in stored.files(artifact):
        yield from blocks


def _files(artifact: Artifact) -> Iterator[bytes]:
    for member, blocks in zip(_members(artifact), stored.files(artifact), strict=True):
        yield zipstream.header(member)
        yield from blocks


def _records(artifact: Artifact, offset: int) -> Iterator[bytes]:
    for member in _members(artifact):
        yield zipstream.record(member, offset)
        offset += zipstream.HEADER_BYTES + len(member.name) + member.size


def _in_blocks(parts: Iterable[bytes]) -> Iterator[bytes]:
    """Small parts joined, since each that is sent costs a system call."""
    pending = bytearray()
    for part in parts:
        pending += part
        if len(pending) >= _BLOCK:
            yield bytes(pending)
            pending.clear()
    yield bytes(pending)
