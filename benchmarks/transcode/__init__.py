"""`import_videos` on 20 s FullHD sources beside the usual recipe, then on a 4K source and a long one."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from statistics import mean, median

from django.conf import settings

from benchmarks.common import RUNS, command, report, samples, scratch, start_django
from benchmarks.transcode import sources, usual
from processing.video.ffmpeg import executable
from processing.video.format import ClipFormat
from processing.video.probe import probe
from processing.video.transcode import Plan, plan
from salitrace.support.parallel import cores

SPEED_UP, SSIM_LOSS, MORE_BYTES = 2.5, 0.001, 0.10
_STUDY_NUMBERS = count()


def _time_import(paths: list[Path], long_side: int) -> tuple[float, list[Path]]:
    from collector.models import Study

    study = Study.objects.create(name=f"run{next(_STUDY_NUMBERS)}", long_side=long_side)
    seconds = command("import_videos", *paths, "--study", study.name).seconds
    return seconds, [settings.MEDIA_ROOT / study.clips.get(name=path.stem).file for path in paths]


def _time_recipe(jobs: list[Plan]) -> tuple[float, list[Path]]:
    outs = [scratch() / "usual.mp4" for _ in jobs]
    start = time.perf_counter()
    with ThreadPoolExecutor(cores()) as pool:
        list(pool.map(usual.encode, jobs, outs))
    return time.perf_counter() - start, outs


def _quality_is_kept(jobs: list[Plan], usual_clips: list[Path], our_clips: list[Path]) -> bool:
    losses = []
    for job, theirs, ours in zip(jobs, usual_clips, our_clips, strict=True):
        before, after = usual.ssim(job, theirs), usual.ssim(job, ours)
        losses.append(before - after)
        sizes = f"{theirs.stat().st_size // 1000} -> {ours.stat().st_size // 1000} kB"
        print(f"  {job.source.path.name:22} SSIM {before:.4f} -> {after:.4f}, {sizes}")
    more = _bytes(our_clips) / _bytes(usual_clips) - 1
    quality = f"SSIM loss {mean(losses):.4f} on average, {max(losses):.4f} at worst (target {SSIM_LOSS})"
    results = [
        report(quality, max(losses) <= SSIM_LOSS),
        report(f"{more:+.1%} bytes (target {MORE_BYTES:+.0%})", more <= MORE_BYTES),
    ]
    return all(results)


def _bytes(paths: list[Path]) -> int:
    return sum(path.stat().st_size for path in paths)


def _time_singly(paths: list[Path], long_side: int) -> None:
    for path in paths:
        seconds = _time_import([path], long_side)[0]
        print(f"  {path.name:32} {path.stat().st_size / 1e6:5.0f} MB, alone: {seconds:.1f} s", flush=True)


def run(quick: bool) -> bool:
    start_django()
    seconds, long_side = (3, 320) if quick else (20, 1920)
    paths = sources.full_hd(seconds)
    jobs = [plan(probe(path), ClipFormat(long_side=long_side)) for path in paths]
    print(f"{len(jobs)} sources, {sum(job.frames for job in jobs)} frames, {cores()} cores, {executable()}")
    usual_times, our_times = [], []
    for _ in range(RUNS):
        usual_time, usual_clips = _time_recipe(jobs)
        our_time, our_clips = _time_import(paths, long_side)
        usual_times.append(usual_time)
        our_times.append(our_time)
        print(f"  {our_time:.1f} s against {usual_time:.1f} s", flush=True)
    uhd = sources.looped(samples() / "awkward" / "phone_4k60_rot90.mp4", seconds)
    _time_singly([paths[-1], sources.looped(paths[-1], 180 * seconds), uhd], long_side)

    kept = _quality_is_kept(jobs, usual_clips, our_clips)
    ours, theirs = median(our_times), median(usual_times)
    speed = f"{theirs / ours:.2f}x faster: {ours:.1f} s against {theirs:.1f} s (target {SPEED_UP}x)"
    return report(speed, theirs / ours >= SPEED_UP) and kept
