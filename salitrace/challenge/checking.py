"""Whether a submission can be scored. It needs no truth, so entrants run the check that the server runs."""

import json
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from salitrace.datasets.dataset import Dataset
from salitrace.errors import InputError
from salitrace.evaluation.inspection import fault
from salitrace.evaluation.prediction import Prediction, check_frame_count
from salitrace.evaluation.submission import open_submission, refuse
from salitrace.support.json_files import read_json
from salitrace.support.spreading import spread

CLIPS_FILE = "clips.json"


class Wanted(NamedTuple):
    """What entrants may know of a test clip."""

    original_name: str
    frames: int
    width: int
    height: int


def wanted_clips(dataset: Dataset) -> dict[str, Wanted]:
    """Both test parts, by name."""
    return {
        clip.name: Wanted(clip.original_name, clip.frame_count, *clip.size) for clip in dataset.part("test")
    }


def clips_text(clips: dict[str, Wanted]) -> str:
    return json.dumps({name: clip._asdict() for name, clip in clips.items()}, indent=1) + "\n"


def read_clips(path: Path) -> dict[str, Wanted]:
    return {name: Wanted(**fields) for name, fields in read_json(path).items()}


def check_submission(submission: str | PathLike[str], clips: dict[str, Wanted], jobs: int = 1) -> None:
    """Raises InputError with all that must be mended. Frames are counted first, and then each is decoded."""
    original_names = {name: clip.original_name for name, clip in clips.items()}
    with open_submission(Path(submission).expanduser(), original_names) as opened:
        found, faults = opened.pair(clips)
        pairs = [(prediction, clips[name].frames) for name, prediction in found.items()]
        for decode in (False, True):
            outcomes = spread(partial(_fault_of, decode), pairs, min(jobs, len(pairs)))
            refuse(faults + sorted(outcome for _, outcome in outcomes if outcome))


def _fault_of(decode: bool, pair: tuple[Prediction, int]) -> str:
    prediction, frames = pair
    try:
        check_frame_count(prediction, frames)
        if decode and sum(1 for _ in prediction.maps()) != frames:
            return f"{prediction.path.name} does not decode to {frames} frames"
    except (InputError, OSError) as error:
        return fault(error)
    return ""
