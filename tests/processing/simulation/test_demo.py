from functools import partial

from processing.models import Release
from processing.simulation import demo
from tests.processing.viewers.conftest import run


def test_it_shows_a_report_and_keeps_to_one_release(db, admin_client, settings, monkeypatch):
    small = {"long_side": 160, "max_seconds": 3, "main_clips": 3, "views_per_clip": 6}
    monkeypatch.setattr(demo, "SETTINGS", demo.SETTINGS | small)
    monkeypatch.setattr(demo, "CLIPS", 3)
    monkeypatch.setattr(demo, "sample_scenes", partial(demo.sample_scenes, seconds=3))
    printed = run("demo", "--no-serve", "--jobs=1", "--port=8123")
    assert "Version 1 of the simulated dataset" in printed and "public/Videos.zip" in printed
    assert demo.release(demo.sample_study(), 1, print) == Release.objects.get()
    assert "simulated gaze" in (settings.DATA / "demo-validation/report.html").read_text()
    for page, words in (("validation", "simulated gaze"), ("releases", "codabench.zip")):
        assert f"http://127.0.0.1:8123/studies/demo/{page}/" in printed
        assert words in admin_client.get(f"/studies/demo/{page}/").text
