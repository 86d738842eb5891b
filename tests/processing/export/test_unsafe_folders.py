"""Folders that take no dataset, and downloads whose stored files are gone."""

import pytest
from django.core.files.storage import default_storage

from processing.export.dataset import export_dataset
from processing.export.stored import artifacts_of
from salitrace.errors import InputError
from tests.processing.console.conftest import said, url
from tests.processing.export.conftest import finished
from tests.support.factories import make_study


def test_no_export_to_the_data_folder_or_a_backup(db, settings, tmp_path):
    study = make_study()
    for name in ("backup/backup.lock", "old/database.sqlite3", "other/salitrace.sqlite3"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch()
    (tmp_path / "link").symlink_to(settings.DATA)
    ours = [settings.DATA, settings.DATA.parent, settings.DATA / "scratch/x", settings.MEDIA_ROOT / "x"]
    for out in ours + [tmp_path / name for name in ("backup", "backup/snapshots/x", "old", "other", "link")]:
        with pytest.raises(InputError, match="a folder of its own"):
            export_dataset(study, out, jobs=1)
        assert not (out / ".salitrace").exists()


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("challenge", "holds a release"),
        ("challenge/private", "holds a release"),
        ("challenge/private/x", "inside the release"),
        ("notes", "README.md is in the way"),
        ("empty", "nothing to export"),
    ],
)
def test_a_refused_export_leaves_nothing(db, tmp_path, out, message):
    top = tmp_path / "lab"
    for name in ("challenge/private/SHA256SUMS", "challenge/private/croissant.json", "notes/README.md"):
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).touch()
    (top / "empty").mkdir()
    before = set(top.rglob("*"))
    with pytest.raises(InputError, match=message):
        export_dataset(make_study(), top / out, jobs=1)
    assert set(top.rglob("*")) == before


def test_a_download_whose_files_are_gone_says_so_and_is_not_offered(study, admin_client):
    export = finished(study)
    page, download = url("export", study), url("download", study, export.pk, "Videos.zip")
    default_storage.delete(next(one.stored for one in artifacts_of(export) if one.path == "Videos/tall.mp4"))
    response = admin_client.get(download, headers={"Referer": page}, follow=True)
    assert "Export again" in said(response) and download not in response.text

    export = finished(study)
    download = url("download", study, export.pk, "Videos.zip")
    assert download in admin_client.get(page).text
    assert len(admin_client.get(download).getvalue()) == export.downloads["Videos.zip"]
    for artifact in artifacts_of(export):
        default_storage.delete(artifact.stored)
    assert download not in admin_client.get(page).text
