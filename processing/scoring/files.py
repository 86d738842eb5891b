"""The JSON files and folders of videos that scoring reads."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from processing.core.errors import InputError
from processing.tables.names import is_video_name, stem
from processing.tables.text import read_text


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error


def videos_in(folder: Path) -> dict[str, list[Path]]:
    """By name without the extension. The ._ files that macOS adds are left out."""
    videos = defaultdict(list)
    for path in sorted(folder.iterdir()):
        if is_video_name(path.name) and not path.name.startswith("._") and path.is_file():
            videos[stem(path.name)].append(path)
    return dict(videos)
