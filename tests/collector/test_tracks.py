import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from collector import tracks

coordinate = st.integers(-50_000, 50_000)
samples = st.lists(st.tuples(st.integers(0, 40_000), coordinate, coordinate, st.booleans()), max_size=50)


@given(samples, st.integers(1, 38_400_000), st.integers(1, 38_400_000))
def test_a_track_on_its_grid_comes_back_exactly(rows, width, height):
    table = np.array(rows, float).reshape(-1, 4)
    track = np.column_stack([table[:, 0].cumsum() / 100, table[:, 1] / width, table[:, 2] / height])
    track[table[:, 3] > 0, 1:] = np.nan
    np.testing.assert_array_equal(tracks.decode(tracks.encode(track, (width, height))), track)


def test_version_1_keeps_opening():
    blob = bytes.fromhex(
        "010300000010270000102700003200000088130000c409000078016370716262646562e460c003181900163a009b"
    )
    np.testing.assert_array_equal(
        tracks.decode(blob), [[0, 0.5, 0.25], [17, np.nan, np.nan], [33.5, -1.5, 1]]
    )


@pytest.mark.parametrize("track", [[[5, 0, 0], [4, 0, 0]], [[0, 1e9, 0]], [[np.nan, 0, 0]], [[0, np.inf, 0]]])
def test_what_cannot_be_stored_is_refused(track):
    with pytest.raises(tracks.TrackError):
        tracks.encode(np.array(track, float))


@given(st.binary(max_size=200))
def test_noise_is_no_track(blob):
    with pytest.raises(tracks.TrackError):
        tracks.decode(b"\x01" + blob)


@given(st.data())
def test_a_damaged_blob_is_refused_or_keeps_its_shape(data):
    blob = bytearray(tracks.encode(np.array([[0, 0.1, 0.2], [16, 0.3, 0.4]])))
    blob[data.draw(st.integers(0, len(blob) - 1))] = data.draw(st.integers(0, 255))
    with contextlib.suppress(tracks.TrackError):
        assert tracks.decode(bytes(blob)).shape == (2, 3)
    with pytest.raises(tracks.TrackError):
        tracks.decode(bytes(blob[: data.draw(st.integers(0, len(blob) - 1))]))


def test_18_seconds_of_wild_movement_fit_in_4500_bytes():
    rng = np.random.default_rng(0)
    times = (np.arange(19 * 60) * 1000 / 60 + rng.uniform(0, 3, 19 * 60)).round()
    assert len(tracks.encode(np.column_stack([times, rng.normal(0, 0.02, (len(times), 2)).cumsum(0)]))) < 4500
