"""`evaluate` on FullHD, beside the fastest public approach and beside decoding alone, on the same cores."""

import json
import resource
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from benchmarks.common import command, report, scratch
from salitrace.constants import FPS
from salitrace.evaluation.shuffling import DRAWS
from salitrace.maps.smoother import Smoother
from salitrace.maps.write import BLACK, WHITE, write_maps
from salitrace.metrics import EPSILON
from salitrace.support.parallel import cores, parallel_map

VIEWERS, SAMPLES_PER_VIEWER = 70, 3
LEAST_SPEEDUP, MOST_OF_DECODING = 4, 1.6
# Each side draws its own fixations for shuffled AUC, and 10,000 draws have an error of about 0.003.
TOLERANCES = {"cc": 0.002, "sim": 0.002, "nss": 0.002, "auc_judd": 0.002, "kl": 0.002, "sauc": 0.015}
Files = tuple[Path, Path, Path]  # the prediction, the true maps and the fixations


def _files(root: Path, name: str) -> Files:
    return (
        root / f"model/{name}.mp4",
        root / f"Test/Saliency/{name}.mp4",
        root / f"Test/Fixations/{name}.json",
    )


def _crowd(rng: np.random.Generator, frames: int, size: tuple[int, int]) -> NDArray[np.int32]:
    """(frames, n, 2): simulated viewers who follow one of three drifting subjects, loosely or closely."""
    t = np.arange(frames)[:, None, None] / FPS
    subjects = 0.5 + 0.25 * np.sin(t * rng.uniform(0.2, 0.8, (3, 2)) + rng.uniform(0, 6, (3, 2)))
    reach = rng.choice([0.05, 0.3], (VIEWERS, 1), p=[0.8, 0.2])
    wander = reach * np.sin(t * rng.uniform(0.5, 3, (VIEWERS, 2)) + rng.uniform(0, 6, (VIEWERS, 2)))
    places = (subjects[:, rng.choice(3, VIEWERS, p=[0.6, 0.3, 0.1])] + wander).repeat(SAMPLES_PER_VIEWER, 1)
    return ((places + rng.normal(0, 0.003, places.shape)).clip(0, 0.999) * size).astype(np.int32)


def _make_clip(root: Path, frames: int, width: int, height: int, number: int) -> Files:
    """Truth as the export writes it, and a blurrier 8-bit prediction as an entrant would encode it."""
    files = prediction, maps, fixations = _files(root, str(number))
    for path in files:
        path.parent.mkdir(parents=True, exist_ok=True)
    crowd = _crowd(np.random.default_rng(number), frames, (height, width))
    fixations.write_text(json.dumps(crowd.tolist(), separators=(",", ":")))
    sharp, broad = Smoother(width, height, 0.03 * width), Smoother(width, height, 0.05 * width)
    painters = (partial(sharp.paint, sharp.grid(points), black=BLACK, white=WHITE) for points in crowd)
    write_maps(maps, width, height, painters, sharp.sigma)
    planes = np.full((height * 3 // 2, width), 128, np.uint8)
    with av.open(str(prediction), "w") as container:
        stream = container.add_stream("libx264", FPS, {"preset": "veryfast", "crf": "18"})
        stream.codec_context.width, stream.codec_context.height = width, height
        for points in crowd:
            broad.paint(broad.grid(points[::7]), planes[:height], 16, 235)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        container.mux(stream.encode())
    return files


def _decoded(path: Path) -> Iterator[av.VideoFrame]:
    with av.open(str(path)) as container:
        container.streams.video[0].codec_context.thread_count = 1  # every core has a video of its own
        yield from container.decode(video=0)


def _decode_only(files: Files) -> int:
    return sum(1 for _ in zip(_decoded(files[0]), _decoded(files[1]), strict=True))


def _stretched(frame: av.VideoFrame) -> NDArray[np.float32]:
    scale, kind = (4, np.uint16) if frame.format.name == "yuv420p10le" else (1, np.uint8)
    luma = np.frombuffer(memoryview(frame.planes[0]), kind).reshape(frame.height, -1)[:, : frame.width]
    values = luma.astype(np.float32).clip(16 * scale, 235 * scale)
    low, high = values.min(), values.max()
    return (values - low) / (high - low)


def _draw_others(clips: list[Files]) -> dict[Files, NDArray]:
    """For each clip, (DRAWS, 2) of the other clips' fixations. All clips have one size."""
    points = {files: np.concatenate(json.loads(files[2].read_text())) for files in clips}
    rng = np.random.default_rng(0)
    return {
        own: rng.choice(np.concatenate([points[files] for files in clips if files != own]), DRAWS)
        for own in clips
    }


def _public_approach(others: dict[Files, NDArray], files: Files) -> dict[str, float]:
    """Stream with PyAV, convert to float32, take each metric over the full frame, and AUCs by histogram."""
    scores = []
    for a, b, points in zip(*map(_decoded, files[:2]), json.loads(files[2].read_text()), strict=True):
        predicted, true, (rows, columns) = _stretched(a), _stretched(b), np.array(points).T
        standard = (predicted - predicted.mean()) / predicted.std()
        cc = (standard * ((true - true.mean()) / true.std())).mean()
        p, q = predicted / predicted.sum(), true / true.sum()
        sim = np.minimum(p, q).sum()
        kl = (q * np.log(EPSILON + q / (p + EPSILON))).sum()
        bins = (predicted * 1023).astype(np.intp)
        hits = np.bincount(bins[rows, columns], minlength=1024)[::-1]
        unfixated = np.bincount(bins.ravel(), minlength=1024)[::-1] - hits
        curve = [np.r_[0, (counts.cumsum() / counts.sum())[hits > 0], 1] for counts in (hits, unfixated)]
        shuffled = np.bincount(bins[tuple(others[files].T)], minlength=1024)[::-1]
        sauc = np.trapezoid(*(np.r_[0, counts.cumsum() / counts.sum()] for counts in (hits, shuffled)))
        scores.append((cc, sim, standard[rows, columns].mean(), np.trapezoid(*curve), kl, sauc))
    return dict(zip(TOLERANCES, np.mean(scores, axis=0), strict=True))


class _Time(NamedTuple):
    """In ms a frame."""

    wall: float
    cpu: float  # of all processes


def _timed(work: Callable[[], Any], frames: int) -> tuple[_Time, Any]:
    def clocks() -> NDArray:
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return np.array([time.perf_counter(), sum(usage.ru_utime + usage.ru_stime for usage in usages)])

    start = clocks()
    result = work()
    return _Time(*(clocks() - start) * 1000 / frames), result


def _on_all_cores(function: Callable, clips: list[Files]) -> dict[Files, Any]:
    """In threads, so that a baseline pays for no start-up. Decoding and NumPy release the GIL."""
    with ThreadPoolExecutor(cores()) as threads:
        return dict(zip(clips, threads.map(function, clips), strict=True))


def run(quick: bool) -> bool:
    frames, width, height = (10, 320, 180) if quick else (18 * FPS, 1920, 1080)
    root, count = scratch(), 2 * cores()
    print(f"Simulating {count} clips of {frames} frames at {width}x{height}, for {cores()} cores", flush=True)
    make = partial(_make_clip, root, frames, width, height)
    clips = sorted(files for _, files in parallel_map(make, range(count), cores()))
    # The first run after installing compiles the loops, once.
    tiny = scratch()
    _make_clip(tiny, 2, 256, 144, 0)
    command("evaluate", tiny / "model", "--dataset", tiny, "--no-cache")
    return _compare(root, clips, frames)


def _compare(root: Path, clips: list[Files], frames: int) -> bool:
    decoding, _ = _timed(partial(_on_all_cores, _decode_only, clips), len(clips) * frames)
    line = "evaluate", root / "model", "--dataset", root, "--json", root / "ours.json", "--no-cache"
    ours, cost = _timed(partial(command, *line), len(clips) * frames)
    # One round of clips is enough for the slow one, whose cost per frame is what counts.
    slow = partial(_public_approach, _draw_others(clips))
    public, expected = _timed(partial(_on_all_cores, slow, clips[: cores()]), cores() * frames)

    print(f"{'ms a frame':16}{'wall':>7}{'CPU':>7}")
    for label, spent in (("public approach", public), ("decoding alone", decoding), ("evaluate", ours)):
        print(f"{label:16}{spent.wall:7.2f}{spent.cpu:7.2f}")
    print(f"{'memory':16}{cost.peak_mb:7.0f} MB in the largest process")
    videos = json.loads((root / "ours.json").read_text())["videos"]
    met = []
    for key, most in TOLERANCES.items():
        gap = max(abs(videos[files[0].stem][key] - scores[key]) for files, scores in expected.items())
        met.append(
            report(f"{key} is within {gap:.6f} of the public approach's (at most {most})", gap <= most)
        )
    overhead, speedup = ours.wall / decoding.wall, public.wall / ours.wall
    figure = f"{overhead:.2f}x the time of decoding, {ours.cpu / decoding.cpu:.2f}x its CPU"
    met.append(report(f"{figure} (at most {MOST_OF_DECODING}x)", overhead <= MOST_OF_DECODING))
    figure = f"{speedup:.1f}x faster than the public approach, {public.cpu / ours.cpu:.1f}x by CPU"
    met.append(report(f"{figure} (at least {LEAST_SPEEDUP}x)", speedup >= LEAST_SPEEDUP))
    return all(met)
