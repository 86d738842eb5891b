"""One clip's files. The command and the background jobs both come here. It uses no database."""

import base64
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import av
import isal
import numpy as np
from numpy.typing import NDArray

from collector import tracks
from processing.core.fixations import Track, first_frame, fixations, without_saccades
from processing.core.prior import CELLS, thumbnail
from processing.export.artifacts import Artifact, Entry, Finder, drafted, drafted_pictures, key_of
from processing.export.layout import ClipPaths, clip_paths
from processing.storage import local_file
from processing.video.trim import SECOND_GENERATION_CRF, trim
from processing.video.write_fixations import Points, pngs, write_json
from salitrace.errors import InputError
from salitrace.maps.smoother import Smoother
from salitrace.maps.write import BLACK, WHITE, Painter, write_maps
from salitrace.support.files import sha256

# They are part of every key. Raise "format" whenever the same input comes to give other files.
VERSIONS = {"format": 1, "av": av.__version__, "isal": isal.__version__, "numpy": np.__version__}


class Viewing(NamedTuple):
    blob: bytes
    shift_ms: int
    gaze: bool

    def track(self) -> Track:
        track = tracks.decode(self.blob)
        return without_saccades(track) if self.gaze else track

    def key(self) -> tuple:
        # Gaze is marked, so that files which were made with its saccades in them are made again.
        marks = ["without saccades"] if self.gaze else []
        return (hashlib.sha256(self.blob).hexdigest(), self.shift_ms, *marks)


@dataclass(frozen=True)
class Recipe:
    name: str
    part: str
    file: str
    sha256: str
    width: int
    height: int
    frames: int  # before the trim
    trim_ms: int
    sigma: float  # in pixels
    views: list[Viewing]
    participants: list[int]  # or observers, in a dataset of truth
    info: dict[str, Any]


@dataclass(frozen=True)
class Task:
    recipe: Recipe
    find: Finder
    drafts: Path  # an empty folder, for the artifacts that `find` lacks


def render_clip(task: Task) -> Entry:
    recipe, find, drafts = task.recipe, task.find, task.drafts
    paths = clip_paths(recipe.name, recipe.part)
    views = sorted(view.key() for view in recipe.views)
    key = key_of(VERSIONS, recipe.width, recipe.height, recipe.frames, recipe.trim_ms, recipe.sigma, views)
    artifacts = [artifact for path in paths[1:] if (artifact := find(path, key))]
    if len(artifacts) < len(paths[1:]):
        artifacts = _from_tracks(recipe, paths, key, drafts)
    if not artifacts:
        return Entry(recipe.name, recipe.part, recipe.info, [])
    artifacts = [replace(artifact, participants=recipe.participants) for artifact in artifacts]
    video = _video(recipe, paths.video, find, drafts / "video")
    return Entry(
        recipe.name, recipe.part, recipe.info | artifacts[1].facts | video.facts, [*artifacts, video]
    )


def mean_map(entry: Entry) -> NDArray[np.float32]:
    """The thumbnail of the mean of a clip's maps."""
    return np.frombuffer(base64.b64decode(entry.artifacts[0].facts["mean"]), "<f2").reshape(CELLS, CELLS)


def _from_tracks(recipe: Recipe, paths: ClipPaths, key: str, drafts: Path) -> list[Artifact]:
    width, height = recipe.width, recipe.height
    decoded = ((view.track(), view.shift_ms) for view in recipe.views)
    found = fixations(decoded, width=width, height=height, frames=recipe.frames, trim_ms=recipe.trim_ms)
    if found is None:
        return []
    mean = _write_maps(drafts / "maps", Smoother(width, height, recipe.sigma), found.frames)
    write_json(drafts / "fixations", found.frames)
    counts = {"fixations": sum(map(len, found.frames)), "borrowed_frames": found.borrowed}
    return [
        drafted(paths.maps, key, drafts / "maps", mean=base64.b64encode(mean.astype("<f2").data).decode()),
        drafted(paths.fixations, key, drafts / "fixations", **counts),
        drafted_pictures(paths.pictures, key, drafts / "pictures", pngs(found.frames, width, height)),
    ]


def _write_maps(path: Path, smoother: Smoother, frames: list[Points]) -> NDArray[np.float32]:
    """Returns the thumbnail of their mean."""
    total = np.zeros(smoother.grid_shape, np.float32)

    def painters() -> Iterator[Painter]:
        for points in frames:
            grid = smoother.grid(points)
            np.add(total, grid, out=total)
            yield partial(smoother.paint, grid, black=BLACK, white=WHITE)

    write_maps(path, smoother.width, smoother.height, painters(), smoother.sigma)
    total /= len(frames)
    return thumbnail(smoother.picture(total))


def _video(recipe: Recipe, path: str, find: Finder, draft: Path) -> Artifact:
    start = first_frame(recipe.trim_ms)
    key = key_of(VERSIONS, recipe.sha256, start)
    if artifact := find(path, key):
        return artifact
    remedy = "Restore it from a backup, or withdraw the clip."
    try:
        with local_file(recipe.file) as source:
            if sha256(source) != recipe.sha256:
                raise InputError(f"The video of clip {recipe.name}, {recipe.file}, is damaged. {remedy}")
            encoded_again = trim(source, draft, start)
    except FileNotFoundError as error:
        raise InputError(f"The video of clip {recipe.name}, {recipe.file}, is missing. {remedy}") from error
    facts = {"second_crf": SECOND_GENERATION_CRF} if encoded_again else {}
    return drafted(path, key, draft, **facts)
