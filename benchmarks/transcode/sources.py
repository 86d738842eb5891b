"""Sources of the sizes that labs bring, made from the samples' smaller or shorter footage.

None of these had a part in the choice of the encoder's tuning. If they ever do, make others.
"""

from pathlib import Path

import ffmpeg

from benchmarks.common import samples, scratch
from benchmarks.transcode.usual import LIMIT
from processing.video.ffmpeg import Stream, run, url

WIDTH, HEIGHT = 1920, 1080
# As a camera or an editor saves it: far finer than a clip.
_MASTER = {"vcodec": "libx264", "preset": "veryfast", "crf": 17, "pix_fmt": "yuv420p", "acodec": "aac"}


def full_hd(seconds: float) -> list[Path]:
    """Enlarged footage is soft, so half of the sources are walls of footage at its own size."""
    clips = samples() / "clips"
    return [
        _wall(samples() / "gaze" / "faces_012.mp4", seconds, columns=2, rows=2, seconds_apart=5),
        _wall(clips / "bbb_720p_30s.webm", seconds, columns=2, rows=2, seconds_apart=3),
        _enlarged(clips / "tears_of_steel_70s.webm", seconds),
        _enlarged(clips / "cars_30s.mp4", seconds),
    ]


def looped(source: Path, seconds: float) -> Path:
    """The source over and over, not encoded again."""
    out = scratch() / f"{source.stem}_for_{seconds:g}s.mp4"
    run(ffmpeg.input(url(source), stream_loop=-1).output(url(out), t=seconds, c="copy"), LIMIT)
    return out


def _enlarged(footage: Path, seconds: float) -> Path:
    picture = ffmpeg.input(url(footage)).video.filter("scale", WIDTH, HEIGHT, flags="lanczos")
    return _saved(picture, footage, "enlarged", seconds)


def _wall(footage: Path, seconds: float, columns: int, rows: int, seconds_apart: float) -> Path:
    def tile(number: int) -> Stream:
        later = ffmpeg.input(url(footage), stream_loop=1, ss=number * seconds_apart).video
        return later.filter("setpts", "PTS-STARTPTS").filter("crop", WIDTH // columns, HEIGHT // rows)

    tiles = [[tile(row * columns + column) for column in range(columns)] for row in range(rows)]
    picture = ffmpeg.filter([ffmpeg.filter(row, "hstack", columns) for row in tiles], "vstack", rows)
    return _saved(picture, footage, "wall", seconds)


def _saved(picture: Stream, footage: Path, kind: str, seconds: float) -> Path:
    out = scratch() / f"{footage.stem.split('_')[0]}_{kind}.mp4"
    sound = ffmpeg.input(url(footage), vn=None)["a?"]
    run(ffmpeg.output(picture.filter("setsar", 1), sound, url(out), t=seconds, **_MASTER), LIMIT)
    return out
