import re
import shlex

import pytest
from django.core.management import call_command

from collector import tracks
from collector.models import Reference, Study
from processing.jobs import queue
from processing.quality.verdicts import update_verdicts
from tests.processing.console.conftest import url
from tests.support.factories import circling

FORM = {"version": "1.1", "title": "Ants", "authors": "Doe, Jane", "licence": "CC0-1.0"}


@pytest.mark.parametrize("challenge", [False, True])
def test_the_commands_on_the_page_fetch_and_score_the_release(
    study, admin_client, tmp_path, monkeypatch, capsys, challenge
):
    admin_client.post(url("releases", study), FORM | {"challenge": challenge})
    queue.run_due()
    fetch, score = re.findall(r'value="salitrace (.*?)"', admin_client.get(url("releases", study)).text)
    monkeypatch.chdir(tmp_path)
    call_command(*shlex.split(fetch))
    call_command(*shlex.split(score), "--no-cache", "--jobs", "1")
    assert "NSS" in capsys.readouterr().out


def test_a_release_without_test_clips_offers_no_score(study, admin_client):
    Study.objects.update(split=[100, 0, 0])
    admin_client.post(url("releases", study), FORM)
    queue.run_due()
    shown = admin_client.get(url("releases", study)).text
    assert "no test clips" in shown and "salitrace evaluate" not in shown


def test_the_form_says_what_a_release_would_lack(study, admin_client):
    update_verdicts(study)
    shown = admin_client.get(url("releases", study)).text
    assert "short of views" not in shown and "no current report" not in shown
    study.clips.filter(name="bee").update(wanted=4)
    Reference.objects.create(clip=study.clips.first(), observer="eye", track=tracks.encode(circling(2000)))
    shown = admin_client.get(url("releases", study)).text
    assert "1 clip is still short of views" in shown and "no current report" in shown


def test_clips_without_a_licence_are_named_before_anyone_tries(study, admin_client):
    assert "no licence" not in admin_client.get(url("releases", study)).text
    study.clips.filter(name="bee").update(licence="")
    shown = admin_client.get(url("releases", study)).text
    gallery = f"{url('clips', study)}?show=unlicensed"
    assert "1 clip has no licence" in shown and gallery in shown
    assert [clip.name for clip, _ in admin_client.get(gallery).context["cards"]] == ["bee"]
