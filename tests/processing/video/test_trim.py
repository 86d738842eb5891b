import numpy as np
import pytest

from processing.video.trim import trim
from tests.processing.video.footage import convert, make_source, pictures, samples_of, tone


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return convert(make_source(tmp_path_factory.mktemp("trim") / "a.mp4", sound=tone(1)), trim_ms=500)[0]


def test_from_the_keyframe_nothing_is_encoded_again(clip, tmp_path, monkeypatch):
    monkeypatch.delattr("processing.video.trim.run")
    trim(clip, tmp_path / "out.part", 15)
    assert np.array_equal(pictures(tmp_path / "out.part"), pictures(clip)[15:])
    assert np.allclose(
        samples_of(tmp_path / "out.part")[:20_000], samples_of(clip)[24_000:44_000], atol=0.001
    )


def test_a_frame_past_the_end_is_refused(clip, tmp_path):
    with pytest.raises(ValueError, match="30 frames has no frame 30"):
        trim(clip, tmp_path / "out.mp4", 30)
