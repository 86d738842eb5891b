"""Sources whose every frame and beep is known, and plain measurements of clips."""

import re
import subprocess

import av
import numpy as np

from processing.video.ffmpeg import executable
from processing.video.format import ClipFormat
from processing.video.probe import probe
from processing.video.transcode import plan, transcode

WIDTH, HEIGHT, BITS, RATE = 160, 90, 10, 48000
ORANGE, GREEN = (200, 80, 40), (40, 160, 70)
LENIENT = {"long_side": 160, "min_seconds": 0, "trim_ms": 0, "allow_upscale": True}
AS_709 = "scale=out_color_matrix=bt709,format=yuv420p,setparams=colorspace=bt709"


def ffmpeg(*arguments, feed=None):
    line = [executable(), "-y", "-hide_banner", *map(str, arguments)]
    result = subprocess.run(line, input=feed, capture_output=True)
    assert result.returncode == 0, result.stderr.decode(errors="replace")
    return result.stderr.decode(errors="replace")


def _numbered(count):
    """Orange at the top left and green at the top right, over the frame's number in bars."""
    frames = np.empty((count, HEIGHT, WIDTH, 3), np.uint8)
    frames[:, : HEIGHT // 2, : WIDTH // 2], frames[:, : HEIGHT // 2, WIDTH // 2 :] = ORANGE, GREEN
    bits = np.arange(count)[:, None] >> np.arange(BITS) & 1
    frames[:, HEIGHT // 2 :] = 255 * np.repeat(bits, WIDTH // BITS, axis=1)[:, None, :, None]
    return frames


def tone(seconds, level=0.1):
    return level * np.sin(2 * np.pi * 1000 * np.arange(round(seconds * RATE)) / RATE)


def beep(at, seconds):
    sound = np.zeros(round(seconds * RATE))
    sound[round(at * RATE) :][: RATE // 5] = tone(0.2)
    return sound


def make_source(path, *options, seconds=1, fps=30, sound=None, picture=AS_709):
    """`sound` is (samples,) or (samples, channels). `options` are ffmpeg's for the output."""
    inputs = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{WIDTH}x{HEIGHT}", "-r", fps, "-i", "pipe:"]
    raw = path.with_name(".sound")
    if sound is not None:
        sound.astype("<f4").tofile(raw)
        inputs += ["-f", "f32le", "-ar", RATE, "-ac", sound.size // len(sound), "-i", raw]
    frames = _numbered(round(seconds * fps)).tobytes()
    ffmpeg(*inputs, "-vf", picture, "-threads", 1, *options, f"file:{path}", feed=frames)
    raw.unlink(missing_ok=True)
    return path


def rewrap(source, out, **display):
    """The same picture, with a matrix that turns or mirrors it."""
    with av.open(str(source)) as given, av.open(str(out), "w") as made:
        stream = made.add_stream_from_template(given.streams.video[0])
        stream.set_display_rotation(display.pop("degrees"), **display)
        for packet in given.demux(video=0):
            if packet.size:
                packet.stream = stream
                made.mux(packet)
    return out


def convert(source, start=None, length=None, **settings):
    """The clip's path, and its plan."""
    job = plan(probe(source), ClipFormat(**LENIENT | settings), start, length)
    out = source.with_name(f"{source.name}.clip.mp4")
    transcode(job, out, threads=1)
    return out, job


def pictures(path):
    with av.open(str(path)) as container:
        return np.array(
            [f.to_ndarray(format="rgb24", src_colorspace="itu709") for f in container.decode(video=0)]
        )


def numbers(path):
    """The source's frame that each frame shows."""
    frames = pictures(path)
    columns = ((np.arange(BITS) + 0.5) * frames.shape[2] / BITS).astype(int)
    return ((frames[:, frames.shape[1] * 3 // 4, columns, 1] > 128) @ (1 << np.arange(BITS))).tolist()


def colours(path):
    """Of the first frame, at the top left and the top right."""
    frame = pictures(path)[0].astype(int)
    return frame[len(frame) // 4, [frame.shape[1] // 4, frame.shape[1] * 3 // 4]]


def samples_of(path):
    """(samples, 2) from time 0."""
    with av.open(str(path)) as container:
        frames = list(container.decode(audio=0))
    assert frames[0].pts == 0
    return np.concatenate([frame.to_ndarray() for frame in frames], axis=1).T


def beep_time(path):
    level = np.abs(samples_of(path)[:, 0])
    assert level.max() > 0.02
    return np.argmax(level > level.max() / 2) / RATE


def loudness(path):
    """LUFS and true peak."""
    log = ffmpeg("-i", path, "-vn", "-af", "ebur128=peak=true", "-f", "null", "-")
    return float(re.findall(r"I:\s+(\S+) LUFS", log)[-1]), float(re.findall(r"Peak:\s+(\S+)", log)[-1])


def assert_is_clip(path, size, frames):
    with av.open(str(path)) as container:
        video, audio = container.streams
        picture, sound = video.codec_context, audio.codec_context
        assert (picture.name, picture.format.name, video.average_rate) == ("h264", "yuv420p", 30)
        assert (sound.name, sound.rate, sound.channels) == ("aac", RATE, 2)
        assert (picture.width, picture.height, video.sample_aspect_ratio) == (*size, 1)
        assert video.start_time == audio.start_time == 0
        assert abs(audio.duration / RATE - frames / 30) < 0.002
        assert set(container.metadata) <= {"major_brand", "minor_version", "compatible_brands"}
        decoded = list(container.decode(video))
        assert [frame.pts * video.time_base * 30 for frame in decoded] == list(range(frames))
    first = decoded[0]
    assert (first.color_range, first.colorspace, first.color_primaries, first.color_trc) == (1, 1, 1, 1)
    assert not first.interlaced_frame
    assert {data.type.name for data in first.side_data.values()} <= {"SEI_UNREGISTERED"}
