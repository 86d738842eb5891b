"""The real player against plain video, in Chromium at 1920×1080 with no GPU."""

import os
import secrets
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from django.core.wsgi import get_wsgi_application
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.common import RUNS, command, report, samples, scratch, start_django
from tests.browser.chromium import launch
from tests.browser.servers import serving

HERE = Path(__file__).parent
LEAST_FRAMES, LEAST_UPDATES, MOST_BYTES = 0.97, 0.95, 4500


@dataclass(frozen=True)
class Showing:
    frames: int
    updates: float  # of the aperture, a second
    paints: float  # a second: for plain video, the screen's refreshes


def open_page(browser: Browser, url: str, mouse_hz: int) -> Page:
    page = browser.new_page(viewport={"width": 1920, "height": 1080})
    page.set_default_timeout(120_000)
    page.add_init_script(f"const MOUSE_HZ = {mouse_hz};\n{(HERE / 'player_probe.js').read_text()}")
    page.goto(url)
    return page


def counted(page: Page) -> Showing:
    showing = Showing(**page.evaluate("() => probe()"))
    page.close()
    return showing


def plain_video(browser: Browser, clip: Path) -> Showing:
    page = open_page(browser, (HERE / "player_baseline.html").as_uri(), 60)
    page.set_input_files("input", clip)
    page.evaluate("() => ended")
    return counted(page)


def player(browser: Browser, url: str, mouse_hz: int) -> Showing:
    page = open_page(browser, f"{url}?worker={secrets.token_hex(8)}", mouse_hz)
    for screen in ("consent", "device", "briefing"):
        page.click(f"[data-name={screen}] .primary")
    # A stall asks for another click. Waiting by events keeps this process off the browser's cores.
    while page.evaluate("() => invitedOrDone()") == "invited":
        page.click("#target")
    return counted(page)


def prepare(quick: bool) -> None:
    settings = scratch() / "study.toml"
    settings.write_text(
        f"long_side = {320 if quick else 1920}\nmax_seconds = {3 if quick else 18}\nallow_upscale = true\n"
        "sound_check = false\nreaction_test = false\nverification_clips = 0\nconnection_check = false\n"
    )
    command("create_study", "benchmark", "--config", settings)
    command("import_videos", samples() / "clips" / "bbb_720p_30s.webm")


def run(quick: bool) -> bool:
    data = start_django()
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright runs an event loop in this thread
    from collector import readiness
    from collector.models import Study, View

    prepare(quick)
    study = Study.objects.get()
    Study.objects.update(state=Study.State.OPEN)
    # So that a session shows one clip, whose frames are all that is counted.
    study.clips.filter(role="practice").delete()
    readiness.PRACTICE_CLIPS = 0
    clip = study.clips.get()
    with sync_playwright() as playwright, serving(get_wsgi_application()) as port:
        browser, url = launch(playwright), f"http://127.0.0.1:{port}{study.get_absolute_url()}"
        runs = [
            (plain_video(browser, data / "media" / clip.file), player(browser, url, 60)) for _ in range(RUNS)
        ]
        fast_mouse = player(browser, url, 1000)
    for plain, ours in runs:
        print(
            f"of {clip.frames} frames: plain video {plain.frames}, player {ours.frames}; "
            f"a second: {plain.paints:.1f} refreshes, {ours.updates:.1f} aperture updates"
        )
    print(f"with a 1,000 Hz mouse: {fast_mouse.frames} frames, {fast_mouse.updates:.1f} updates a second")
    *slow, fast = (len(view.track) for view in View.objects.order_by("pk"))
    frames = median(ours.frames / plain.frames for plain, ours in runs)
    updates = median(ours.updates / plain.paints for plain, ours in runs)
    stored = f"a view takes {median(slow):,} bytes at 60 Hz and {fast:,} at 1,000 Hz"
    smooth = f"aperture updates on {updates:.1%} of the screen's refreshes"
    met = [
        report(f"{stored} (at most {MOST_BYTES:,})", max(*slow, fast) <= MOST_BYTES),
        report(f"{smooth} (at least {LEAST_UPDATES:.0%})", updates >= LEAST_UPDATES),
        report(f"{frames:.1%} of plain video's frames (at least {LEAST_FRAMES:.0%})", frames >= LEAST_FRAMES),
    ]
    return all(met)
