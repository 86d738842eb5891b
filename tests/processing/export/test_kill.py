import subprocess
import sys
import time

import pytest
from django.db import connection

from processing.export.dataset import export_dataset
from tests.processing.export.conftest import contents, watch

# The real command, on the test's database and media.
COMMAND = """
import json, sys, django
from django.conf import settings
from django.core.management import call_command
settings.DATABASES["default"]["NAME"], settings.MEDIA_ROOT = sys.argv[1:3]
django.setup()
call_command("export_dataset", "--out", sys.argv[3], "--jobs=2")
"""


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return result


def has_ended(group):
    listing = subprocess.run(["ps", "-A", "-o", "pgid=,stat="], capture_output=True, text=True, check=True)
    return all(
        state[0] == "Z" for pgid, state in map(str.split, listing.stdout.splitlines()) if pgid == str(group)
    )


@pytest.mark.django_db(transaction=True)
def test_a_killed_export_claims_nothing_and_the_next_goes_on(study, add_clip, settings, tmp_path):
    out = tmp_path / "out"
    export_dataset(study, out, jobs=1)
    names = [add_clip(study, f"new{number:02}").name for number in range(24)]
    watch(study, *names)
    export_dataset(study, tmp_path / "whole", jobs=1)
    before, whole = contents(out), contents(tmp_path / "whole")

    line = [sys.executable, "-c", COMMAND, str(connection.settings_dict["NAME"]), settings.MEDIA_ROOT, out]
    with subprocess.Popen(line, start_new_session=True) as process:
        until(lambda: len(list(out.glob("Videos/new*"))) >= 2)
        process.kill()
    until(lambda: has_ended(process.pid))  # its workers too

    left = contents(out)
    assert "manifest.json" not in left
    assert all(content in (whole.get(name), before.get(name)) for name, content in left.items())
    finished = sum(name.startswith("Videos/new") for name in left)
    assert export_dataset(study, out, jobs=1).written == len(names) - finished > 0
    assert contents(out) == whole
    assert sorted(path.name for path in (out / ".salitrace").iterdir() if path.name != "lock") == ["ledger"]
