"""The usual recipe, two-pass loudnorm and libx264's default preset, and the measure of a clip's quality.

It uses the product's own picture filters, and SSIM is against their output.
"""

import json
import math
import re
from pathlib import Path

import ffmpeg

from processing.video.ffmpeg import Stream, chain, url
from processing.video.ffmpeg import run as run_ffmpeg
from processing.video.picture import picture_filters
from processing.video.transcode import Plan

R128 = {"I": -23, "TP": -1, "LRA": 7}
LIMIT = 1200


def _picture(job: Plan) -> Stream:
    source = job.source
    filters = picture_filters(source, source.timeline.start + job.start, job.frames, job.size)
    return chain(ffmpeg.input(url(source.path), copyts=None)[str(source.video)], filters)


def _loudnorm(job: Plan) -> Stream:
    sound = ffmpeg.input(url(job.source.path), t=job.seconds).audio
    log = run_ffmpeg(sound.filter("loudnorm", **R128, print_format="json").output("-", format="null"), LIMIT)
    found = json.loads(log[log.rindex("{") : log.rindex("}") + 1])
    measured = {f"measured_{key}": found[f"input_{key.lower()}"] for key in ("I", "TP", "LRA", "thresh")}
    sound = sound.filter("asetpts", "PTS-STARTPTS")
    if math.isinf(float(found["input_i"])):
        return sound
    return sound.filter("loudnorm", **R128, **measured, offset=found["target_offset"], linear="true")


def encode(job: Plan, out: Path) -> None:
    streams = [_picture(job)] + ([] if job.source.audio is None else [_loudnorm(job)])
    options = {"vcodec": "libx264", "crf": 23, "acodec": "aac", "b:a": "256k", "ar": 48000, "ac": 2}
    run_ffmpeg(ffmpeg.output(*streams, url(out), r=30, **options), LIMIT)


def ssim(job: Plan, clip: Path) -> float:
    compared = ffmpeg.filter([ffmpeg.input(url(clip)).video, _picture(job)], "ssim")
    return float(re.findall(r"All:(\S+)", run_ffmpeg(compared.output("-", format="null"), LIMIT))[-1])
