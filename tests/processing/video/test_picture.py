import av
import numpy as np
import pytest

from tests.processing.video.footage import (
    AS_709,
    GREEN,
    ORANGE,
    assert_is_clip,
    colours,
    convert,
    ffmpeg,
    make_source,
    numbers,
    pictures,
    rewrap,
)

pytestmark = pytest.mark.usefixtures("each_ffmpeg")


@pytest.mark.parametrize(("degrees", "mirrored"), [(90, False), (180, False), (0, True), (270, True)])
def test_picture_is_turned_and_mirrored_as_a_player_shows_it(tmp_path, degrees, mirrored):
    plain = make_source(tmp_path / "plain.mp4", seconds=0.2)
    expected = np.rot90(pictures(plain)[0], degrees // 90)[:, :: -1 if mirrored else 1]
    clip, job = convert(rewrap(plain, tmp_path / "turned.mp4", degrees=degrees, hflip=mirrored))
    assert job.source.size == expected.shape[1::-1]
    assert_is_clip(clip, job.source.size, 6)
    assert np.abs(pictures(clip)[0].astype(int) - expected).mean() < 4


COLOURS = {
    "bt601": ("scale=out_color_matrix=bt601,format=yuv420p", "-colorspace smpte170m"),
    "untagged SD": ("scale=out_color_matrix=bt601,format=yuv420p,setparams=colorspace=unknown", ""),
    "untagged HD": (f"scale=1280:720,{AS_709},setparams=colorspace=unknown", "-preset ultrafast"),
    "full-range 601": ("format=yuvj422p", "-c:v mjpeg -q:v 2"),
    "full-range 10-bit": (
        "scale=out_color_matrix=bt709:out_range=pc,format=yuv444p10le",
        "-color_range pc -colorspace bt709",
    ),
    "RGB": ("null", "-c:v png"),
    "P3": (
        "format=gbrp,zscale=tin=1:pin=1:t=1:p=12:m=1:r=tv,format=yuv420p",
        "-color_primaries 12 -colorspace 1",
    ),
}


@pytest.mark.parametrize("kind", COLOURS)
def test_colours_survive(tmp_path, kind):
    picture, options = COLOURS[kind]
    clip, _ = convert(make_source(tmp_path / "a.mkv", *options.split(), seconds=0.1, picture=picture))
    assert_is_clip(clip, (160, 90), 3)
    assert np.abs(colours(clip) - [ORANGE, GREEN]).max() <= 5


@pytest.mark.parametrize("transfer", [16, 18], ids=["PQ", "HLG"])
def test_hdr_keeps_its_mid_tones_and_leaves_room_above_white(tmp_path, transfer):
    picture = f"format=gbrp,zscale=tin=1:pin=1:t={transfer}:p=9:m=9:r=tv:npl=203,format=yuv420p10le"
    tags = ("-color_trc", transfer, "-color_primaries", 9, "-colorspace", 9)
    clip, _ = convert(make_source(tmp_path / "a.mp4", *tags, seconds=0.1, picture=picture))
    assert_is_clip(clip, (160, 90), 3)
    assert np.abs(colours(clip) - [ORANGE, GREEN]).max() <= 12
    white, black = pictures(clip)[1, 70, [8, 100], 1]
    assert 210 < white < 235
    assert black < 4


@pytest.mark.parametrize(
    ("picture", "source_size", "size"),
    [
        ("scale=120:90,setsar=4/3", (160, 90), (160, 90)),
        ("scale=161:121,setsar=1", (161, 121), (120, 90)),
        ("scale=400:100,setsar=1", (400, 100), (160, 40)),
    ],
)
def test_shape_is_kept_in_square_pixels(tmp_path, picture, source_size, size):
    clip, job = convert(make_source(tmp_path / "a.mkv", "-c:v", "ffv1", seconds=0.1, picture=picture))
    assert job.source.size == source_size
    assert_is_clip(clip, size, 3)


@pytest.mark.parametrize("order", ["top", "bottom"])
def test_fields_are_separated_in_their_order(tmp_path, order):
    moving = f"{AS_709},scroll=h=0.025,crop=160:88:0:0"  # by 4 pixels a field
    picture = f"{moving},tinterlace=interleave_{order},setfield={order[0]}ff"
    source = make_source(tmp_path / "a.mp4", "-flags", "+ildct+ilme", seconds=0.2, fps=60, picture=picture)
    clip, _ = convert(source)

    def orange_in_two_rows(path):
        # By luma, since converters differ in which rows of an interlaced picture share their colour.
        with av.open(str(path)) as container:
            luma = np.array([frame.to_ndarray() for frame in container.decode(video=0)])
        return (luma[:, 20:22, :80] < 115).sum(axis=-1)

    assert_is_clip(clip, (160, 88), 6)
    assert np.ptp(orange_in_two_rows(source), axis=1).min() >= 2
    assert np.abs(orange_in_two_rows(clip) - (80 - 8 * np.arange(6))[:, None]).max() <= 1


def test_size_may_change_midway(tmp_path):
    for name, size in (("1.webm", "160:90"), ("2.webm", "320:180")):
        make_source(tmp_path / name, "-c:v", "libvpx", seconds=0.5, picture=f"scale={size},{AS_709}")
    (tmp_path / "list").write_text("file 1.webm\nduration 0.5\nfile 2.webm\n")
    ffmpeg("-f", "concat", "-i", tmp_path / "list", "-c", "copy", tmp_path / "both.webm")
    assert numbers(convert(tmp_path / "both.webm")[0]) == [*range(15), *range(15)]


def test_cover_tags_subtitles_and_other_tracks_are_left_behind(tmp_path):
    main = make_source(tmp_path / "main.mp4", seconds=0.3)
    (tmp_path / "a.srt").write_text("1\n00:00:00,000 --> 00:00:00,200\nHello\n")
    ffmpeg(
        *("-f", "lavfi", "-i", "color=blue:s=320x180:d=0.3", "-i", main, "-i", tmp_path / "a.srt"),
        *("-f", "lavfi", "-i", "color=red:s=640x360:d=0.04", "-map", 0, "-map", 1, "-map", 2, "-map", 3),
        *("-c:v:1", "copy", "-c:v:2", "png", "-c:s", "mov_text", "-disposition:v:0", 0),
        *("-disposition:v:1", "default", "-disposition:v:2", "attached_pic"),
        *(
            "-metadata",
            "location=+48.85+002.29/",
            "-metadata:s:v:1",
            "handler_name=Secret",
            tmp_path / "a.mp4",
        ),
    )
    clip, _ = convert(tmp_path / "a.mp4")
    assert_is_clip(clip, (160, 90), 9)
    assert numbers(clip) == list(range(9))
    assert b"Secret" not in clip.read_bytes()
