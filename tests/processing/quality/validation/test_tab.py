import io
import zipfile

import pytest

from collector.models import Study
from processing.jobs import queue
from processing.jobs.names import Name
from processing.models import Job, Validation
from processing.quality.decisions import decide_use
from processing.quality.validation import figures, stored
from processing.studies.erasure import erase
from processing.studies.removal import remove
from salitrace.errors import InputError
from tests.processing.console.conftest import said, staff, url
from tests.processing.quality.validation.conftest import Pilot

pytestmark = pytest.mark.usefixtures("no_figures")


def work():
    for pk in list(Job.objects.filter(task=Name.VALIDATE_STUDY).values_list("pk", flat=True)):
        queue.run(pk)


def test_a_report_is_computed_once_in_the_background_and_downloaded(admin_client):
    study, other = Pilot("a").study, Pilot("a").study
    page = url("validation", study)
    assert "No report yet" in admin_client.get(page).text
    for _ in range(2):
        assert "being computed" in admin_client.post(page, {"others": other.pk}, follow=True).text
    assert Job.objects.count() == 1
    work()
    shown = admin_client.get(page, {"target": "0.123", "clips": "2000"}).text
    assert all(
        words in shown for words in ("Up to date", "Studies of the same clips", "0.123", "2,000 clips")
    )
    assert "less than or equal" in admin_client.get(page, {"target": "85"}).text
    download = url("validation_file", study, stored.latest(study).pk, "validation.zip")
    assert "report.html" in zipfile.ZipFile(io.BytesIO(admin_client.get(download).content)).namelist()
    stored.validate_now(study)
    assert Validation.objects.count() == 1
    assert "replaced" in said(admin_client.get(download, follow=True))


def test_a_failure_is_shown_with_its_cause(admin_client):
    study = Pilot("a", viewers=0).study
    admin_client.post(url("validation", study))
    work()
    assert "has a usable view yet" in admin_client.get(url("validation", study)).text


def test_each_change_makes_the_report_out_of_date(admin_client):
    pilot, other = Pilot("ab", viewers=3, observers=1), Pilot("ab", viewers=2, observers=0)
    study = pilot.study
    changes = [
        lambda: Study.objects.filter(pk=study.pk).update(sigma=0.025),
        lambda: pilot.add_observer("new", pilot.gaze()),
        pilot.add_viewer,
        other.add_viewer,
        lambda: decide_use(study, [pilot.sessions[0].pk], False, by=None, why="Ours."),
        lambda: study.clips.filter(name="b").update(withdrawn=True),
    ]
    for change in changes:
        study.refresh_from_db()
        stored.validate_now(study, [other.study])
        assert stored.latest_result(study)
        change()
        assert stored.latest_result(study) is None
    assert stored.latest(study)
    assert "This report is out of date" in admin_client.get(url("validation", study)).text


def test_one_click_applies_the_settings_but_never_from_a_stale_page(admin_client):
    study = Pilot(late_ms=250).study
    validation = stored.validate_now(study)
    best, row = stored.result_of(validation).suggestion, Study.objects.filter(pk=study.pk)

    def click(client=admin_client, pk=validation.pk):
        return client.post(url("apply_validation", study, pk), follow=True)

    assert click(staff("view_study", "view_clip", "add_export")).status_code == 403
    assert "Nothing was changed" in said(click(pk=validation.pk + 1))
    row.update(shift_ms=100)
    assert "Nothing was changed" in said(click())
    assert row.get().shift_ms == 100
    row.update(shift_ms=300, title="A colleague's title")
    assert "The settings are now" in said(click())
    now = row.get()
    assert (now.shift_ms, now.trim_ms, now.sigma) == (best.shift_ms, best.trim_ms, best.sigma)
    assert now.title == "A colleague's title"
    assert "Nothing was changed" in said(click())
    assert stored.waiting(study)


@pytest.mark.parametrize("delete", [lambda study: erase(study, "gone", unpaid=True), remove])
def test_reports_go_with_anyone_whose_tracks_they_used(delete):
    pilot, other = Pilot("a", simulated=True), Pilot("a")
    pilot.add_viewer("gone")
    stored.validate_now(pilot.study)
    stored.validate_now(other.study, [pilot.study])
    stored.request(pilot.study)
    delete(pilot.study)
    assert not Validation.objects.exists()
    assert not Job.objects.filter(task=Name.VALIDATE_STUDY).exists()


def test_a_run_that_an_erasure_overtakes_stores_nothing(monkeypatch):
    study = Pilot("a").study
    monkeypatch.setattr(figures, "draw", lambda study, findings: erase(study, "observer-0") and {})
    with pytest.raises(InputError, match="erased meanwhile"):
        stored.validate_now(study)
    assert not Validation.objects.exists()


def test_a_comparison_tells_each_studys_conditions_and_who_was_left_out(admin_client):
    pilot = Pilot("a", viewers=2, observers=2)
    other = Pilot("a", viewers=0, observers=0, sound=False, instructions="Find the dog.")
    page = url("validation", pilot.study)
    refused = admin_client.post(page, {"others": other.study.pk}, headers={"Referer": page}, follow=True)
    assert f"{other.study} has no views yet" in said(refused)
    for name in ("ann", "bob", "observer-0"):
        other.add_viewer(name, other.gaze(0.03)).views.update(gaze=True)
    stored.validate_now(pilot.study, [other.study])
    shown = admin_client.get(page).text
    assert "Eye data, not shifted, no sound, with a task" in shown
    assert "compared studies hold 1 observer of the truth" in shown
    Study.objects.filter(pk=other.study.pk).update(aperture=0.2)
    assert stored.latest_result(pilot.study) is None


def test_the_studies_to_compare_with_show_their_conditions(admin_client):
    study = Pilot("a").study
    other = Pilot("a", viewers=0, observers=0, blur=0.04, sound=False, instructions="Find <b>dogs</b>.")
    shown = admin_client.get(url("validation", study)).text
    assert "blur 0.02, aperture 0.1, sound and no task" in shown
    assert "blur 0.04, aperture 0.1, no sound and the task “Find &lt;b&gt;dogs&lt;/b&gt;.”" in shown
    assert f'value="{other.study.pk}" disabled' in shown
    other.add_viewer()
    assert f'value="{other.study.pk}">' in admin_client.get(url("validation", study)).text
