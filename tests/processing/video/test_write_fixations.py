import json

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from processing.video.write_fixations import pngs, write_json


@given(width=st.integers(1, 300), height=st.integers(1, 200), count=st.integers(1, 300))
def test_each_png_is_white_at_its_own_fixations_only(width, height, count):
    frames = np.random.default_rng(count).integers(0, [height, width], (3, count, 2), np.int32)
    for points, png in zip(frames, pngs(frames, width, height), strict=True):
        expected = np.zeros((height, width), np.uint8)
        expected[points[:, 0], points[:, 1]] = 255
        assert np.array_equal(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE), expected)


def test_json_keeps_repeats(tmp_path):
    frames = [[[1, 2], [1, 2]], [[0, 1919]]]
    write_json(tmp_path / "f.json", map(np.array, frames))
    assert json.loads((tmp_path / "f.json").read_text()) == frames
