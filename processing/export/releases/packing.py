"""Writing a release's zips. They are made like the console's downloads: uncompressed, with one fixed date."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from processing.export import zipstream
from processing.export.artifacts import Artifact
from processing.export.releases.reuse import contents
from salitrace.errors import InputError


class Zips(ExitStack):
    """One zip for each of the dataset's top folders, in `folder`. They are whole once the block ends."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._open: dict[str, _Zip] = {}

    def add(self, path: str, blocks: Iterable[bytes]) -> None:
        top = path.partition("/")[0]
        if top not in self._open:
            self._open[top] = self.enter_context(closing(_Zip(self._folder / f"{top}.zip")))
        self._open[top].add(path, blocks)

    def add_artifact(self, artifact: Artifact) -> None:
        digest = hashlib.sha256()

        def digested(blocks: Iterable[bytes]) -> Iterator[bytes]:
            for block in blocks:
                digest.update(block)
                yield block

        for number, blocks in enumerate(contents(artifact)):
            self.add(artifact.file_path(number), digested(blocks))
        if digest.hexdigest() != artifact.sha256:
            raise InputError(f"An export changed {artifact.path} while it was being packed. Release again.")


class _Zip:
    """`zipfile` would keep an object in memory for each of a million PNGs."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("wb")
        self._directory, self._count = bytearray(), 0

    def add(self, path: str, blocks: Iterable[bytes]) -> None:
        file, name = self._file, path.encode()
        offset, size, crc = file.tell(), 0, 0
        # The header comes first, and can be filled in only afterwards.
        file.seek(offset + zipstream.HEADER_BYTES + len(name))
        for block in blocks:
            size, crc = size + file.write(block), zlib.crc32(block, crc)
        member, end = zipstream.Member(name, size, crc), file.tell()
        file.seek(offset)
        file.write(zipstream.header(member))
        file.seek(end)
        self._directory += zipstream.record(member, offset)
        self._count += 1

    def close(self) -> None:
        with self._file as file:
            ending = zipstream.ending(self._count, len(self._directory), file.tell())
            file.writelines([self._directory, ending])
