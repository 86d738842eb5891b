import imageio_ffmpeg
import pytest

from processing.video import ffmpeg


@pytest.fixture(params=["system", "wheel"])
def each_ffmpeg(request, monkeypatch):
    """Converts with the ffmpeg that is found, then with the wheel's. Sources are always made by the first."""
    if request.param == "wheel":
        monkeypatch.setattr(ffmpeg, "executable", imageio_ffmpeg.get_ffmpeg_exe)
