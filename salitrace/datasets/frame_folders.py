"""A dataset as DHF1K's folders of numbered pictures, which most video saliency models read."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import cv2
import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from salitrace.datasets.clip import Clip
from salitrace.datasets.dataset import Dataset
from salitrace.datasets.layouts import INFO_FILE, MANIFEST_FILE
from salitrace.errors import InputError
from salitrace.maps.resize import Size
from salitrace.support.files import drafting, publish
from salitrace.support.parallel import parallel_map
from salitrace.support.reporting import Progress, no_progress

LONG_SIDE = 640  # DHF1K's
_OURS = ".salitrace-frames"
_JPEG_QUALITY = 95


@dataclass(frozen=True)
class _Task:
    clip: Clip
    folder: Path
    draft: Path
    long_side: int
    jpeg: bool


def export_frames(
    dataset: Dataset,
    out: str | PathLike[str],
    parts: Iterable[str] | None = None,
    *,
    long_side: int = LONG_SIDE,
    jpeg: bool = False,
    jobs: int = 1,
    progress: Progress = no_progress,
) -> int:
    """Write `out/<part>/<name>/` with `images/`, `maps/` and `fixation/`. Returns the number of clips.

    A clip's folder appears only once it is whole, and a second run writes only those that are missing.
    With `jobs` above 1, a script needs the usual `if __name__ == "__main__":` guard.
    """
    out = Path(out).expanduser()
    parts = [parts] if isinstance(parts, str) else parts or _own_parts(dataset)
    clips = {out / part / clip.name: clip for part in parts for clip in dataset.part(part)}
    # The names come from the dataset's own files, and must not lead out of `out`.
    if strays := [folder for folder in clips if folder.parent.parent != out or ".." in folder.parts[-2:]]:
        raise InputError(f"{strays[0]} is no name for a clip's folder.")
    if out.exists() and not (out / _OURS).is_dir() and any(out.iterdir()):
        raise InputError(f"{out} holds other files. Give a new or empty folder.")
    drafts = out / _OURS / "drafts"
    drafts.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(out / _OURS / "lock", blocking=False):
            _claim(out, _input_hash(dataset, long_side, jpeg))
            shutil.rmtree(drafts, ignore_errors=True)  # left by a run that was killed
            for name in (INFO_FILE, "README.md"):  # the licences ask that the credits go along
                if (dataset.documents / name).is_file():
                    shutil.copyfile(dataset.documents / name, out / name)
            tasks = [
                _Task(clip, folder, drafts / str(number), long_side, jpeg)
                for number, (folder, clip) in enumerate(clips.items())
                if not folder.exists()
            ]
            for done, _ in enumerate(parallel_map(_write_clip, tasks, jobs), 1):
                progress(done, len(tasks))
    except Timeout as error:
        raise InputError(f"Another export is writing to {out}.") from error
    return len(clips)


def _own_parts(dataset: Dataset) -> list[str]:
    """Those that are not made of others."""
    parts = [part for part, names in dataset.parts.items() if names]
    joined = {"all", "test"} if {"public_test", "private_test"} & set(parts) else {"all"}
    return [part for part in parts if part not in joined] or ["all"]


def _input_hash(dataset: Dataset, long_side: int, jpeg: bool) -> str:
    """The manifest has every file's checksum. For a dataset without one, their sizes must do."""
    manifest = dataset.documents / MANIFEST_FILE
    files = (file for clip in dataset for file in (clip.files.video, clip.files.maps, clip.files.fixations))
    sizes = [file.stat().st_size for file in files if file.is_file()]
    facts = json.dumps([dataset.parts, dataset.sigma, sizes, long_side, jpeg]).encode()
    return hashlib.sha256(facts + (manifest.read_bytes() if manifest.is_file() else b"")).hexdigest()


def _claim(out: Path, input_hash: str) -> None:
    """Finished clips are kept, so they must have come from the same data and options."""
    record = out / _OURS / "input"
    has_clips = any(path.is_dir() and path.name != _OURS for path in out.iterdir())
    if has_clips and record.is_file() and record.read_text() != input_hash:
        raise InputError(
            f"{out} holds frames of other data, or of another size or format. Give a new folder."
        )
    with drafting(record) as draft:
        draft.write_text(input_hash)


def _write_clip(task: _Task) -> None:
    clip, draft = task.clip, task.draft
    size = clip.fitted(min(task.long_side, max(clip.size)))
    digits = max(len(str(clip.frame_count)), 4)  # so that the names always sort in order
    names = [f"{number:0{digits}d}" for number in range(1, clip.frame_count + 1)]
    suffix = ".jpg" if task.jpeg else ".png"
    for name, frame in zip(names, clip.iter_frames(size=size), strict=True):
        _write_picture(draft / "images" / f"{name}{suffix}", cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
    if clip.has_truth:
        for name, values in zip(names, clip.iter_maps(size=size), strict=True):
            _write_picture(draft / "maps" / f"{name}.png", np.rint(values * 255).astype(np.uint8))
    if clip.files.fixations.is_file():
        for name, points in zip(names, clip.fixations(size=size), strict=True):
            _write_fixations(draft / "fixation", name, points, size)
    task.folder.parent.mkdir(exist_ok=True)
    publish(draft, task.folder)


def _write_fixations(folder: Path, name: str, points: NDArray, size: Size) -> None:
    from scipy.io import savemat  # slow to import, and the command line needs only LONG_SIDE

    fixated = np.zeros(size[::-1], np.uint8)
    fixated[points[:, 0], points[:, 1]] = 1
    _write_picture(folder / f"{name}.png", fixated * 255)
    (folder / "maps").mkdir(exist_ok=True)
    savemat(folder / "maps" / f"{name}.mat", {"I": fixated}, do_compression=True)


def _write_picture(path: Path, picture: NDArray) -> None:
    # cv2.imwrite would not raise on a full disk.
    options = [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY] if path.suffix == ".jpg" else []
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, picture, options)[1].data)
