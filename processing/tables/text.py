"""A user's file as text."""

from collections.abc import Iterator
from pathlib import Path

import webencodings

from processing.core.errors import InputError
from processing.core.reporting import Progress

BLOCK_BYTES = 1 << 18
QUIET_BYTES = 10 << 20  # a smaller file is read at once, and shows no progress
MAX_SMALL_BYTES = 64 << 20


def text_blocks(path: Path, progress: Progress | None = None) -> Iterator[str]:
    """UTF-8, or UTF-16 with a byte-order mark. `progress` gets the MB read and the file's size."""
    try:
        yield from webencodings.iter_decode(_byte_blocks(path, progress), "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 20, 0) : error.end + 20].decode("ascii", "replace")
        raise InputError(
            f"{path.name} is not UTF-8 text, near {near!r}. Save it as UTF-8 (in Excel: CSV UTF-8, or xlsx)."
        ) from error


def read_text(path: Path) -> str:
    """A small file, whole."""
    if path.stat().st_size > MAX_SMALL_BYTES:
        raise InputError(f"{path.name} is larger than {MAX_SMALL_BYTES >> 20} MB. Is it the right file?")
    return "".join(text_blocks(path))


def _byte_blocks(path: Path, progress: Progress | None) -> Iterator[bytes]:
    size, done = path.stat().st_size, 0
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            done += len(block)
            if progress and size > QUIET_BYTES:
                progress(done >> 20, size >> 20)
            yield block
