"""Sharing the cores among encodes. The work is in ffmpeg, so threads are enough to drive it."""

import math
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from processing.storage import store
from salitrace.support.files import sha256


@contextmanager
def thread_pool(jobs: int) -> Iterator[ThreadPoolExecutor]:
    """Unlike a plain executor, it starts nothing more after an error or Ctrl-C."""
    pool = ThreadPoolExecutor(jobs)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def threads_each(jobs: int, encodes: int) -> int:
    """More than a fair share, so that the last encodes of a batch take over the cores of those that ended."""
    return 1 if jobs == 1 else min(max(math.ceil(1.5 * jobs / max(encodes, 1)), 2), 16)


def encode_and_store(encode: Callable[[Path], object]) -> dict[str, Any]:
    """Returns the Clip's fields for the stored file. Do this before making the row."""
    with tempfile.TemporaryDirectory(prefix="salitrace-") as folder:
        out = Path(folder) / "clip.mp4"
        encode(out)
        checksum = sha256(out)
        name = f"clips/{checksum}.mp4"
        store(out, name)
    return {"file": name, "sha256": checksum}
