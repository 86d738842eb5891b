import subprocess
from functools import partial

import av
import numpy as np
import pytest

from processing.video.ffmpeg import executable
from salitrace.maps.smoother import Smoother
from salitrace.maps.write import BLACK, WHITE, write_maps, write_still
from tests.processing.export.reference import decoded_maps, exact_map


def crowd(width, height, frames):
    return np.random.default_rng(0).integers(0, [height, width], (frames, 6, 2))


def painters(width, height, sigma, frames):
    smoother = Smoother(width, height, sigma)
    return [partial(smoother.paint, smoother.grid(points), black=BLACK, white=WHITE) for points in frames]


@pytest.mark.parametrize(("width", "height", "count"), [(1920, 1080, 2), (180, 320, 30), (322, 134, 1)])
def test_decoded_maps_are_within_the_stated_error(tmp_path, width, height, count):
    frames, sigma = crowd(width, height, count), 0.03 * max(width, height)
    write_maps(tmp_path / "maps", width, height, painters(width, height, sigma, frames), sigma=sigma)
    exact = np.array([exact_map(points, width, height, sigma) for points in frames])
    assert np.abs(decoded_maps(tmp_path / "maps") - exact).max() < 0.006


def test_the_same_maps_give_the_same_bytes(tmp_path):
    drawn = painters(640, 360, 19, crowd(640, 360, 35))
    for name in "abc":
        write_maps(tmp_path / name, 640, 360, drawn, sigma=19)
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1


@pytest.mark.parametrize("still", [False, True])
@pytest.mark.parametrize("count", [1, 23])
def test_ffmpeg_reads_every_frame_at_full_contrast(tmp_path, still, count):
    [painter], path = painters(160, 90, 9, crowd(160, 90, 1)), tmp_path / "maps.mp4"
    if still:
        write_still(path, 160, 90, painter, count)
    else:
        write_maps(path, 160, 90, [painter] * count, sigma=9)
    with av.open(path) as container:
        stream = container.streams.video[0]
        codec = stream.codec_context
        assert (codec.name, codec.pix_fmt, codec.color_range) == ("h264", "yuv420p10le", 1)
        assert (stream.average_rate, stream.frames, stream.duration * stream.time_base * 30) == (
            30,
            count,
            count,
        )
    line = [executable(), "-v", "warning", "-i", path, "-pix_fmt", "gray", "-f", "rawvideo", "-"]
    result = subprocess.run(line, capture_output=True, check=True)
    frames = np.frombuffer(result.stdout, np.uint8).reshape(count, 90, 160)
    assert np.abs(frames / 255 - exact_map(crowd(160, 90, 1)[0], 160, 90, 9)).max() < 0.01
    assert not result.stderr
    assert not still or np.ptp(decoded_maps(path), axis=0).max() == 0
