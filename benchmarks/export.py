"""`export_dataset` against cv2.GaussianBlur piped to libx264, on generated clips and simulated viewers."""

import json
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import islice, repeat
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

import av
import cv2
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from benchmarks.common import RUNS, command, report, scratch, start_django
from processing.simulation.crowd import honest, wander
from processing.video.ffmpeg import executable
from processing.video.format import ClipFormat
from processing.video.synthetic import Scene, render
from salitrace.maps.read import read_maps
from salitrace.maps.smoother import Smoother
from salitrace.maps.write import BLACK, WHITE, write_maps
from salitrace.support.parallel import cores

if TYPE_CHECKING:
    from collector.models import Study

VIEWS = 70
SPEED_UP, OVER_ENCODING = 30, 1.3
LONGER = 3  # how many times the long clip repeats a usual one


class Exported:
    """One clip of the exported dataset."""

    def __init__(self, maps: Path, out: Path) -> None:
        info = json.loads((out / "VideoInfo.json").read_text())[maps.stem]
        [fixations] = out.glob(f"Fixations*/*/{maps.stem}/fixations.json")
        self.maps, self.width, self.height, self.views = maps, info["width"], info["height"], info["views"]
        self.frames = [np.array(points) for points in json.loads(fixations.read_text())]
        self.sigma = 0.03 * max(self.width, self.height)

    def errors(self, step: int) -> Iterator[float]:
        """Of every `step`th decoded map against the exact sum, as a share of full scale."""
        with closing(read_maps(self.maps)) as maps:
            for points, decoded in islice(zip(self.frames, maps, strict=True), 0, None, step):
                exact = self._bells(self.height, points[:, 0]).T @ self._bells(self.width, points[:, 1])
                exact = (exact - exact.min()) / np.ptp(exact)
                yield np.abs((decoded.levels.astype(float) - BLACK) / (WHITE - BLACK) - exact).max()

    def _bells(self, length: int, centres: NDArray) -> NDArray:
        return np.exp(-0.5 * ((np.arange(length) - centres[:, None]) / self.sigma) ** 2)


def baseline(clip: Exported, frames: int) -> Path:
    """What a researcher would write, for the clip's first frames."""
    out = scratch() / "baseline.mp4"
    raw = ["-f", "rawvideo", "-pix_fmt", "yuv420p10le", "-s", f"{clip.width}x{clip.height}", "-r", "30"]
    line = [executable(), "-v", "error", *raw, "-i", "-", "-c:v", "libx264", "-crf", "0", str(out)]
    chroma = np.full(clip.width * clip.height // 2, 512, np.uint16)
    with subprocess.Popen(line, stdin=subprocess.PIPE) as encoder:
        assert encoder.stdin
        for points in clip.frames[:frames]:
            hits = np.zeros((clip.height, clip.width), np.float32)
            np.add.at(hits, tuple(points.T), 1)
            blurred = cv2.GaussianBlur(hits, (0, 0), clip.sigma, borderType=cv2.BORDER_CONSTANT)
            luma = cv2.normalize(blurred, np.empty(0), BLACK, WHITE, cv2.NORM_MINMAX, cv2.CV_16U)
            encoder.stdin.writelines([luma.data, chroma.data])
    return out


def time_baseline(clips: list[Exported], frames: int) -> tuple[float, list[Path]]:
    """Seconds a frame. OpenCV releases the interpreter's lock, and each encoder is a process."""
    cv2.setNumThreads(1)
    start = time.perf_counter()
    with ThreadPoolExecutor(cores()) as pool:
        videos = list(pool.map(baseline, clips, repeat(frames)))
    return (time.perf_counter() - start) / (frames * len(clips)), videos


def time_encoding(clips: list[Exported]) -> float:
    """Seconds a frame that the product's encoder alone needs for these maps, on every core."""
    start = time.process_time()
    with threadpool_limits(1), ThreadPoolExecutor(cores()) as pool:
        drawing = sum(pool.map(_encode, clips))
    return (time.process_time() - start - drawing) / cores() / sum(len(clip.frames) for clip in clips)


def _encode(clip: Exported) -> float:
    """Returns the CPU seconds that went into drawing the maps."""
    smoother, drawing = Smoother(clip.width, clip.height, clip.sigma), []

    def paint(points: NDArray, luma: NDArray) -> None:
        start = time.thread_time()
        smoother.paint(smoother.grid(points), luma, BLACK, WHITE)
        drawing.append(time.thread_time() - start)

    painters = (partial(paint, points) for points in clip.frames)
    write_maps(scratch() / "maps.mp4", clip.width, clip.height, painters, clip.sigma)
    return sum(drawing)


def coded_bytes(video: Path, frames: int) -> int:
    with av.open(video) as container:
        return sum(packet.size for packet in islice(container.demux(video=0), frames))


def viewer(scene: Scene, rng: np.random.Generator) -> NDArray:
    """Most follow the leading figure, each with an aim of their own."""
    paths = scene.paths()
    track = honest(paths[rng.integers(len(paths)) * (rng.random() < 0.5)], rng)
    track[:, 1:] += wander(track[:, 0], rng, rng.choice([0.01, 0.02, 0.08], p=[0.5, 0.4, 0.1]), 1500)
    return track


def make_study(name: str, clip_format: ClipFormat, clips: list[tuple[Scene, Path]]) -> "Study":
    from processing.models import Decision
    from tests.support import factories

    study = factories.make_study(name=name, long_side=clip_format.long_side, simulated=True)
    scenes = {}
    for scene, video in clips:
        width, height = clip_format.box(scene.upright)
        scenes[factories.make_clip(study, video=video, width=width, height=height, frames=scene.frames)] = (
            scene
        )
    rng = np.random.default_rng(0)
    for _ in range(VIEWS):
        session = factories.make_session(study, {clip: viewer(scene, rng) for clip, scene in scenes.items()})
        Decision.objects.create(session=session, question="use", answer=True)
    return study


def make_studies(quick: bool) -> None:
    """A `usual` for each run has two clips per core, one in four upright. `long` has one long clip."""
    clip_format, seconds = (ClipFormat(long_side=320), 3) if quick else (ClipFormat(), 18)
    videos = {upright: scratch() / "clip.mp4" for upright in (False, True)}
    for upright, video in videos.items():
        render(Scene(0, seconds, upright), video, clip_format)
    scenes = [
        Scene(seed, seconds, upright=seed % 4 == 1, figures=1 + seed % 3) for seed in range(2 * cores())
    ]
    for number in range(RUNS):
        make_study(f"usual{number}", clip_format, [(scene, videos[scene.upright]) for scene in scenes])
    looped = scratch() / "long.mp4"
    loop = ["-stream_loop", str(LONGER - 1), "-i", str(videos[False]), "-c", "copy", "-an", str(looped)]
    subprocess.run([executable(), "-v", "error", *loop], check=True)
    make_study("long", clip_format, [(Scene(0, seconds * LONGER), looped)])


def run(quick: bool) -> bool:
    start_django()
    make_studies(quick)
    frames, times = 15 if quick else 60, []
    for number in range(RUNS):
        out = scratch()
        cost = command("export_dataset", "--study", f"usual{number}", "--out", out)
        found = sorted(out.glob("Saliency*/*/*.mp4"), key=lambda path: path.name)
        clips = [Exported(maps, out) for maps in found]
        assert all(clip.views == VIEWS for clip in clips)
        sample = clips[: cores()]
        theirs, baselines = time_baseline(sample, frames)
        ours = cost.seconds / sum(len(clip.frames) for clip in clips)
        encoding = time_encoding(clips)
        times.append((theirs, ours, encoding))
        print(
            "ms a frame: baseline {:.1f}, export {:.2f}, encoding {:.2f}".format(
                *np.multiply(times[-1], 1000)
            )
        )
    theirs, ours, encoding = map(median, zip(*times, strict=True))

    our_bytes = sum(coded_bytes(clip.maps, frames) for clip in sample)
    size = our_bytes / sum(coded_bytes(video, frames) for video in baselines)
    error = max(error for clip in clips[:4] for error in clip.errors(step=15))
    long = command("export_dataset", "--study", "long", "--out", scratch())
    print(
        f"{len(clips)} clips of {len(clips[0].frames)} frames, {VIEWS} simulated views each, {cores()} cores"
    )
    memory = f"{cost.peak_mb:.0f} MB a worker, {long.peak_mb:.0f} MB on a clip {LONGER} times as long"
    speed_up, over = theirs / ours, ours / encoding
    results = [
        report(f"{memory} (target: under 500)", max(cost.peak_mb, long.peak_mb) < 500),
        report(f"largest error {error:.2%} of full scale (target: at most 0.6%)", error <= 0.006),
        report(f"maps {size:.2f}x the baseline's size (target: at most 1.3x)", size <= 1.3),
        report(f"{speed_up:.1f}x the baseline's speed (target: at least {SPEED_UP}x)", speed_up >= SPEED_UP),
        report(f"{over:.2f}x the encoding alone (target: at most {OVER_ENCODING}x)", over <= OVER_ENCODING),
    ]
    return all(results)
