import numpy as np
import pytest

from tests.processing.video.footage import RATE, convert, ffmpeg, loudness, make_source, samples_of, tone

pytestmark = pytest.mark.usefixtures("each_ffmpeg")

NOISE = np.random.default_rng(0).normal(size=2 * RATE)


def clicks_over(sound):
    return np.where(np.arange(len(sound)) % (RATE // 2) == 5000, 1.0, sound)


SOUNDS = {
    "loud mono": tone(2, 0.99),
    "faint": tone(2, 0.001),
    "loud then quiet": np.concatenate([tone(1, 0.9), tone(1, 0.01)]),
    "5.1 with only the centre": np.outer(tone(2), [0, 0, 1, 0, 0, 0]),
    "clicks over a murmur": clicks_over(0.002 * NOISE),
    "only claps": NOISE * np.exp(-(np.arange(2 * RATE) % (RATE // 2)) / 100) / 4,
}


def clip_of(folder, sound):
    return convert(
        make_source(folder / "a.mov", "-c:a", "pcm_f32le", seconds=len(sound) / RATE, sound=sound)
    )[0]


@pytest.mark.parametrize("kind", SOUNDS)
def test_loudness_and_true_peak_meet_r128(tmp_path, kind):
    lufs, peak = loudness(clip_of(tmp_path, SOUNDS[kind]))
    assert lufs == pytest.approx(-23, abs=1)
    assert peak <= -1


def test_dynamics_are_kept(tmp_path):
    sound = np.abs(samples_of(clip_of(tmp_path, SOUNDS["loud then quiet"])))
    assert sound[10_000:40_000].max() / sound[60_000:90_000].max() == pytest.approx(90, rel=0.1)


def test_sound_too_short_for_the_meter_gets_the_same_gain(tmp_path):
    steady = samples_of(clip_of(tmp_path, tone(0.2, 0.9)))[2000:8000]
    assert 20 * np.log10(np.abs(steady).max()) == pytest.approx(-23, abs=0.5)


@pytest.mark.parametrize(
    "sound", [None, np.zeros(RATE), 1e-5 * NOISE[:RATE]], ids=["none", "zeros", "dither"]
)
def test_silence_stays_silent(tmp_path, sound):
    clip, _ = convert(make_source(tmp_path / "a.mov", "-c:a", "pcm_f32le", sound=sound))
    assert np.abs(samples_of(clip)).max() < 1e-4


def test_default_track_is_the_one_heard(tmp_path):
    main = make_source(tmp_path / "main.mp4", sound=tone(1))
    tracks = (
        "-map",
        "0:v",
        "-map",
        "1:a",
        "-map",
        "0:a",
        "-disposition:a:0",
        0,
        "-disposition:a:1",
        "default",
    )
    ffmpeg("-i", main, "-f", "lavfi", "-i", "anullsrc=d=1", *tracks, tmp_path / "two.mp4")
    assert loudness(convert(tmp_path / "two.mp4")[0])[0] == pytest.approx(-23, abs=1)
