"""The right frame at the right time, with its sound."""

import numpy as np
import pytest

from processing.video.trim import trim
from tests.processing.video.footage import (
    AS_709,
    assert_is_clip,
    beep,
    beep_time,
    convert,
    ffmpeg,
    make_source,
    numbers,
    samples_of,
    tone,
)

pytestmark = pytest.mark.usefixtures("each_ffmpeg")

CONTAINERS = {
    "b-frames.mp4": "-g 25",
    "open-gop.mkv": "-g 25 -x264-params open-gop=1 -c:a libopus",
    "fragments.mp4": "-g 25 -movflags frag_keyframe+delay_moov",
    "late.ts": "-g 25 -output_ts_offset 100",
    "late.mp4": "-g 25 -output_ts_offset 10",
    "mpeg2.mpg": "-c:v mpeg2video -bf 2 -q:v 3",
    "mpeg4.avi": "-c:v mpeg4 -q:v 3 -c:a pcm_s16le",
    "h264.avi": "-g 25 -c:v libx264 -c:a pcm_s16le",
    "xvid.avi": "-c:v mpeg4 -bf 2 -q:v 3 -c:a pcm_s16le",
    "h264.flv": "-g 25 -c:v libx264 -c:a aac -ar 44100",
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_middle_is_cut_exactly_with_its_sound(tmp_path, name):
    source = make_source(tmp_path / name, *CONTAINERS[name].split(), seconds=8, sound=beep(4, 8))
    clip, job = convert(source, max_seconds=1)
    assert (job.start, job.is_cut) == (3.5, True)
    assert_is_clip(clip, (160, 90), 30)
    assert numbers(clip) == list(range(105, 135))
    assert beep_time(clip) == pytest.approx(0.5, abs=0.025)


@pytest.mark.parametrize("fps", [24, 50, 60])
def test_other_rates_show_the_nearest_frame(tmp_path, fps):
    clip, _ = convert(make_source(tmp_path / "a.mkv", fps=fps))
    shown = np.array(numbers(clip))
    assert len(shown) == 30
    assert np.abs(shown / fps - np.arange(30) / 30).max() <= max(1 / 60, 1 / fps - 1 / 60) + 0.002
    if fps == 60:
        assert shown.tolist() == list(range(0, 60, 2))


def test_variable_rate_holds_frames_even_across_the_cut(tmp_path):
    picture = f"{AS_709},select='not(between(n,11,39))'"
    source = make_source(tmp_path / "a.mp4", "-fps_mode", "vfr", "-g", 5, seconds=2, picture=picture)
    assert numbers(convert(source, start=1, length=0.5)[0]) == [10] * 10 + list(range(40, 45))


@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
def test_avi_with_b_frames_loses_none_at_either_end(tmp_path, codec):
    clip, _ = convert(make_source(tmp_path / "a.avi", "-c:v", codec, "-bf", 2))
    assert numbers(clip) == list(range(30))


def test_edit_list_hides_what_was_trimmed(tmp_path):
    whole = make_source(tmp_path / "whole.mp4", seconds=2, sound=beep(1.5, 2))
    ffmpeg("-ss", 1, "-i", whole, "-c", "copy", tmp_path / "edited.mp4")
    clip, _ = convert(tmp_path / "edited.mp4")
    assert numbers(clip) == list(range(30, 60))
    assert beep_time(clip) == pytest.approx(0.5, abs=0.005)


def test_recording_with_no_duration_is_measured(tmp_path):
    source = make_source(tmp_path / "a.mkv", "-live", 1, "-c:a", "ac3", seconds=2, sound=tone(2))
    assert numbers(convert(source, max_seconds=1)[0]) == list(range(15, 45))


@pytest.mark.parametrize(
    ("sound", "timing", "heard"),
    [
        (beep(0.1, 0.4), "asetpts=PTS+0.4/TB", 0.5),
        (beep(0.5, 3), "anull", 0.5),
        (beep(0.7, 1), "aselect='not(between(t,0.1,0.4))'", 0.7),
    ],
    ids=["late and short", "long", "with a gap"],
)
def test_sound_keeps_its_place_and_takes_the_picture_s_length(tmp_path, sound, timing, heard):
    clip, _ = convert(make_source(tmp_path / "a.mkv", "-af", timing, "-c:a", "pcm_s16le", sound=sound))
    assert_is_clip(clip, (160, 90), 30)
    assert beep_time(clip) == pytest.approx(heard, abs=0.005)


def test_sound_before_the_picture_is_dropped(tmp_path):
    late = f"{AS_709},setpts=PTS+0.5/TB"
    clip, _ = convert(make_source(tmp_path / "a.mkv", "-c:a", "flac", sound=beep(1, 1.5), picture=late))
    assert numbers(clip) == list(range(30))
    assert beep_time(clip) == pytest.approx(0.5, abs=0.005)


def test_cut_after_the_sound_has_ended_is_silent(tmp_path):
    clip, _ = convert(make_source(tmp_path / "a.mp4", seconds=2, sound=tone(0.5)), start=1)
    assert_is_clip(clip, (160, 90), 30)
    assert not samples_of(clip).any()


def test_trim_keeps_frames_and_sound_in_step_and_repeats_itself(tmp_path):
    clip, _ = convert(make_source(tmp_path / "a.mp4", seconds=2, sound=beep(1.5, 2)), trim_ms=690)
    for first in (21, 7, 0):  # the forced keyframe, another frame, and nothing to drop
        trim(clip, tmp_path / "once.mp4", first)
        trim(clip, tmp_path / "twice.mp4", first)
        assert_is_clip(tmp_path / "once.mp4", (160, 90), 60 - first)
        assert numbers(tmp_path / "once.mp4") == list(range(first, 60))
        assert beep_time(tmp_path / "once.mp4") == pytest.approx(1.5 - first / 30, abs=0.002)
        assert (tmp_path / "once.mp4").read_bytes() == (tmp_path / "twice.mp4").read_bytes()
