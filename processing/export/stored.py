"""Artifacts in Django's storage, where workers that share no disk can all reach them.

Each is one object, with a folder of PNGs packed as a zip. An object's name is never used twice, so
deleting an unwanted one cannot harm a job that is making the same artifact.
"""

import base64
import hashlib
import os
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from django.core.files.storage import default_storage
from django.db.models import QuerySet

from processing.export.artifacts import Artifact, Finder, key_of
from processing.export.layout import MANIFEST, picture_name
from processing.models import Export, ExportedClip
from processing.storage import bucket_errors, store
from salitrace.errors import InputError

ROOT = "exports"
_BATCH = 100
_BLOCK = 1 << 18
_SIZE_AND_CRC = struct.Struct("<QI")  # `Artifact.members` is one of these per file, in base64

Blocks = Iterator[bytes]  # of one file


def prefix(study_id: int) -> str:
    return f"{ROOT}/{study_id}"


@bucket_errors()
def names(study_id: int) -> set[str]:
    """Of the objects that are there now."""
    try:
        return {f"{prefix(study_id)}/{name}" for name in default_storage.listdir(prefix(study_id))[1]}
    except FileNotFoundError:
        return set()


def put(export: Export, artifact: Artifact) -> Artifact:
    """Store an artifact's draft, if it has one."""
    if artifact.draft is None:
        return replace(artifact, members=artifact.members or _members(files(artifact)))
    source = artifact.draft
    if artifact.pictures:
        source = artifact.draft.with_suffix(".zip")
        with ZipFile(source, "w") as pack:
            for file in artifact.files(artifact.draft):
                pack.write(file, file.name)
    with source.open("rb") as content:
        members = _members(_unpacked(artifact, content))
    name = f"{prefix(export.study_id)}/{export.pk}-{os.urandom(12).hex()}"
    store(source, name)
    return replace(artifact, stored=name, members=members, draft=None)


def recorded_in(*tables: QuerySet[Export] | QuerySet[ExportedClip]) -> Iterator[Artifact]:
    for rows in tables:
        for artifacts in rows.values_list("artifacts", flat=True):
            yield from (Artifact(**artifact) for artifact in artifacts or [])


def finder(earlier: QuerySet[Export] | QuerySet[ExportedClip]) -> Finder:
    known = defaultdict(list)
    for artifact in recorded_in(earlier):
        known[artifact.path, artifact.key].append(artifact)
    return lambda path, key: next(filter(is_there, known[path, key]), None)


def is_there(artifact: Artifact) -> bool:
    """Reading every object again would cost as much as a download, so contents are checked only then."""
    return default_storage.exists(artifact.stored) and default_storage.size(artifact.stored) >= artifact.size


def files(artifact: Artifact) -> Iterator[Blocks]:
    """The stored artifact's files, with its checksum verified first and no temporary copy."""
    with ExitStack() as stack:
        content = None
        with suppress(FileNotFoundError):
            content = stack.enter_context(default_storage.open(artifact.stored))
        if content is None or not _is_whole(artifact, content):
            default_storage.delete(artifact.stored)  # so that the next export makes it again
            raise InputError(f"The stored copy of {artifact.path} is missing or damaged. Export again.")
        yield from _unpacked(artifact, content)


def sizes_and_crcs(artifact: Artifact) -> Iterator[tuple[int, int]]:
    """Of each of its files. Version 0.1.0 did not record them, so its artifacts are read."""
    return _SIZE_AND_CRC.iter_unpack(base64.b64decode(artifact.members or _members(files(artifact))))


def fetch(artifact: Artifact, find: Finder, drafts: Path) -> Artifact:
    """The artifact where `find` has it, or else with a draft in the folder `drafts`."""
    found = find(artifact.path, artifact.key)
    # A folder gives up its manifest at any change, so there must be a draft of it.
    if found and found.sha256 == artifact.sha256 and artifact.path != MANIFEST:
        return replace(artifact, draft=found.draft)
    draft = drafts / key_of(artifact.path)
    if artifact.pictures:
        draft.mkdir()
    for path, blocks in zip(artifact.files(draft), files(artifact), strict=True):
        with path.open("wb") as copy:
            copy.writelines(blocks)
    return replace(artifact, draft=draft)


def artifacts_of(export: Export) -> Iterator[Artifact]:
    """The closing artifacts, and then the clips'."""
    yield from (Artifact(**artifact) for artifact in export.artifacts)
    for artifacts in artifacts_by_clip(export):
        yield from artifacts


def artifacts_by_clip(export: Export) -> Iterator[list[Artifact]]:
    """In the order of the clips' names."""
    # A query per batch: the clips' facts add up to many megabytes.
    ids = [pk for _, pk in sorted(export.clips.values_list("name", "pk"))]
    for start in range(0, len(ids) or 1, _BATCH):
        batch = export.clips.filter(pk__in=ids[start : start + _BATCH]).values_list("name", "artifacts")
        if not batch:  # its rows go all at once
            raise InputError("This export was replaced or discarded meanwhile.")
        for _, artifacts in sorted(batch):
            yield [Artifact(**artifact) for artifact in artifacts or []]


def _unpacked(artifact: Artifact, content: IO[bytes]) -> Iterator[Blocks]:
    content.seek(0)
    if not artifact.pictures:
        yield iter(partial(content.read, _BLOCK), b"")
        return
    with ZipFile(content) as pack:
        for frame in range(artifact.pictures):
            yield iter([pack.read(picture_name(frame))])


def _is_whole(artifact: Artifact, content: IO[bytes]) -> bool:
    digest = hashlib.sha256()
    with suppress(BadZipFile, KeyError):
        for blocks in _unpacked(artifact, content):
            for block in blocks:
                digest.update(block)
    return digest.hexdigest() == artifact.sha256


def _members(contents: Iterable[Blocks]) -> str:
    packed = bytearray()
    for blocks in contents:
        size = crc = 0
        for block in blocks:
            size, crc = size + len(block), zlib.crc32(block, crc)
        packed += _SIZE_AND_CRC.pack(size, crc)
    return base64.b64encode(packed).decode()
