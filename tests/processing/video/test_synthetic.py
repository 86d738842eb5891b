import numpy as np
import pytest

from processing.video.format import ClipFormat
from processing.video.synthetic import Scene, render, sample_scenes
from tests.processing.video.footage import assert_is_clip, loudness, pictures

SMALL = ClipFormat(long_side=320, trim_ms=0)


@pytest.mark.usefixtures("each_ffmpeg")
def test_scene_is_a_clip_with_sound_and_repeats_itself(tmp_path):
    for name in ("a.mp4", "b.mp4"):
        assert render(Scene(5, seconds=1, upright=True), tmp_path / name, SMALL) == (180, 320)
    assert_is_clip(tmp_path / "a.mp4", (180, 320), 30)
    assert loudness(tmp_path / "a.mp4")[0] == pytest.approx(-23, abs=1)
    assert (tmp_path / "a.mp4").read_bytes() == (tmp_path / "b.mp4").read_bytes()


@pytest.mark.parametrize("seed", range(4))
def test_figure_is_where_its_path_says(tmp_path, seed):
    scene = Scene(seed, seconds=1, upright=seed == 1, figures=1)
    size = render(scene, tmp_path / "with.mp4", SMALL)
    render(Scene(seed, seconds=1, upright=seed == 1, figures=0), tmp_path / "without.mp4", SMALL)
    figure = (
        np.abs(pictures(tmp_path / "with.mp4").astype(int) - pictures(tmp_path / "without.mp4")).max(-1) > 60
    )
    for frame in (0, 15, 27):
        rows, columns = np.nonzero(figure[frame])
        t_ms, *at = scene.paths()[0][frame * 10 // 3]
        assert t_ms == frame * 1000 / 30
        assert (columns.mean(), rows.mean()) == pytest.approx(np.multiply(at, size), abs=5)


def test_samples_vary_and_their_figures_stay_in_view():
    scenes = sample_scenes(8)
    assert len({scene.name for scene in scenes}) == 8
    assert len({scene.world.name for scene in scenes}) == 4
    assert sum(scene.upright for scene in scenes) == 2
    for path in (path for scene in scenes for path in scene.paths()):
        assert path[-1, 0] >= 8000
        assert np.abs(path[:, 1:] - 0.5).max() < 0.4
        assert np.ptp(path[:, 1]) > 0.3
