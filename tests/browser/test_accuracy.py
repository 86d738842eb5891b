"""Right pixel, right frame."""

import pytest

from tests.browser.assessor import Assessor
from tests.browser.witness import watch_numbered_clip

WIDE, UPRIGHT = (320, 180), (180, 320)


@pytest.mark.parametrize(
    ("size", "screen", "ratio"),
    [
        (WIDE, (1280, 720), 1),
        (WIDE, (1536, 960), 1.25),
        (WIDE, (2560, 1080), 1),
        (UPRIGHT, (1280, 800), 2),
        (UPRIGHT, (1720, 720), 1.25),
    ],
    ids=["16:9", "16:10 at 1.25", "ultrawide", "upright on 16:10 at 2", "upright on ultrawide at 1.25"],
)
def test_samples_have_the_pixel_and_the_frame_that_were_on_screen(new_page, quick_study, size, screen, ratio):
    viewport = {"width": screen[0], "height": screen[1]}
    page = new_page(viewport=viewport, device_scale_factor=ratio)
    view, errors = watch_numbered_clip(Assessor(page, quick_study(frames=90, size=size)), size)

    errors.check()
    assert view.screen == viewport | {"ratio": ratio}
