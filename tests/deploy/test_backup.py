import stat

import pytest
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.management import CommandError
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from filelock import FileLock

from collector.models import Clip, Session, Study
from processing.export import ledger
from processing.importing.tracks.uploads import accept_tables
from processing.importing.videos.uploads import accept_upload
from processing.operations import installation
from processing.operations.backup import database, disk
from processing.operations.backup.snapshots import snapshots_in
from processing.pay.ledger import is_held
from salitrace.errors import InputError
from tests.browser.servers import serving
from tests.deploy import backups
from tests.deploy.backups import add_clip, add_person, damage, run, state_of, tracks
from tests.support.factories import make_study
from tests.upgrade.fixture import released_backup

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def study(tmp_path):
    return backups.small_study(tmp_path)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "my backup? #1 100%"


@pytest.fixture
def start_afresh(settings, tmp_path):
    return lambda: backups.start_afresh(settings, tmp_path)


def numbers(folder):
    return [snapshot.number for snapshot in snapshots_in(folder)]


def copy_of(name, folder):
    return folder / "media" / Clip.objects.get(name=name).file


def live(name, settings):
    return settings.MEDIA_ROOT / Clip.objects.get(name=name).file


def test_any_snapshot_restores_without_a_write_to_the_backup(study, folder, start_afresh, settings):
    assert "main, with 1 session and 2 clips" in run("backup", folder)
    earlier = tracks()
    add_person(study)
    assert "Clips copied: 0" in run("backup", folder)
    later, before = tracks(), state_of(folder)
    oldest = snapshots_in(folder)[-1].place
    for line, expected in [([folder], later), ([folder, "--snapshot", 1], earlier), ([oldest], earlier)]:
        start_afresh()
        run("restore", *line)
        assert tracks() == expected
        assert is_held(Study.objects.get())
        assert live("first", settings).read_text() == "the video first"
    assert state_of(folder) == before
    assert stat.S_IMODE((folder / "snapshots").stat().st_mode) == 0o700


def test_old_snapshots_go_with_the_clips_that_only_they_used(study, folder, tmp_path):
    extra = add_clip(make_study(), "extra", tmp_path)
    run("backup", folder)
    copy, foreign = copy_of("extra", folder), folder / "media/notes.txt"
    foreign.touch()
    extra.delete()
    run("backup", folder, "--keep", 2)
    assert copy.exists()
    run("backup", folder, "--keep", 2)
    assert numbers(folder) == [3, 2]
    assert not copy.exists() and foreign.exists()
    assert run("restore", folder, "--check").count("Whole") == 2


def test_a_wrong_clock_does_not_change_which_is_newest(study, folder, monkeypatch):
    run("backup", folder)
    monkeypatch.setattr(disk, "timestamp", lambda: "1970-01-01T000000Z")
    run("backup", folder, "--keep", 1)
    assert [str(snapshot) for snapshot in snapshots_in(folder)] == ["0002-1970-01-01T000000Z"]


def test_an_installation_with_no_study_replaces_nothing(study, folder, start_afresh):
    run("backup", folder)
    before = state_of(folder)
    start_afresh()
    with pytest.raises(CommandError, match="There is no study in"):
        run("backup", folder, "--keep", 1)
    assert state_of(folder) == before


@pytest.mark.parametrize("vendor", database.FILES)
def test_another_installation_s_folder_is_refused(study, tmp_path, vendor):
    theirs = released_backup(tmp_path, vendor)
    # A test that restored that backup has left its identity to this database.
    MigrationRecorder(connection).migration_qs.update(applied=timezone.now())
    with pytest.raises(CommandError, match="another installation's backup"):
        run("backup", theirs, "--keep", 1)
    assert numbers(theirs) == [0]


def test_a_data_folder_is_refused(study, settings):
    with pytest.raises(CommandError, match="an installation's data folder"):
        run("backup", settings.DATA)


def test_a_place_that_is_published_or_pruned_is_refused(study, folder, settings, tmp_path):
    run("backup", folder)
    dataset = tmp_path / "dataset"
    (dataset / ledger.LEDGER).parent.mkdir(parents=True)
    (dataset / ledger.LEDGER).touch()
    before = state_of(tmp_path)
    for place, cause in [
        (dataset, "holds a dataset"),
        (dataset / "backup", "holds a dataset"),
        (settings.MEDIA_ROOT, "The site manages"),
        (settings.DATA / "scratch/backup", "The site manages"),
        (settings.DATA / "before-upgrade", "The site manages"),
        (folder / "snapshots", "a part of the backup"),
        (snapshots_in(folder)[0].place, "a part of the backup"),
    ]:
        with pytest.raises(CommandError, match=cause):
            run("backup", place, "--keep", 1)
    assert state_of(tmp_path) == before


def test_a_backup_is_not_restored_into_itself(study, folder, start_afresh, settings):
    run("backup", folder)
    start_afresh()
    settings.DATA, before = folder, state_of(folder)
    with pytest.raises(CommandError, match="SALITRACE_DATA is the backup itself"):
        run("restore", folder)
    assert state_of(folder) == before


@pytest.mark.parametrize("files_survive", [False, True])
def test_a_restore_asks_again_for_the_uploads_that_are_lost(
    study, folder, start_afresh, settings, files_survive
):
    accept_upload(study, ContentFile(b"a video", "late.mp4"))
    accept_tables(study, [ContentFile(b"a table", "late.csv")])
    run("backup", folder)
    media = settings.MEDIA_ROOT
    start_afresh()
    if files_survive:  # as in a bucket
        settings.MEDIA_ROOT = media
    run("restore", folder)
    said = [study.uploads.get().reason, study.truth_tables.get().outcome]
    assert ["Upload it again" in text for text in said] == [not files_survive] * 2
    assert study.jobs.filter(label__contains="late").count() == (2 if files_survive else 0)


def test_a_backup_does_not_overlap_another_and_clears_up_after_a_killed_one(study, folder):
    draft = folder / "snapshots/partial/database.sqlite3"
    draft.parent.mkdir(parents=True)
    draft.touch()
    with FileLock(folder / "backup.lock"), pytest.raises(CommandError, match="Another backup"):
        run("backup", folder)
    assert draft.exists()
    run("backup", folder)
    assert numbers(folder) == [1] and not list(folder.rglob("*partial"))


def test_damage_in_the_backup_is_found_and_mended(study, folder):
    run("backup", folder)
    damage(copy_of("first", folder))
    snapshots_in(folder)[0].file.write_bytes(b"")
    with pytest.raises(CommandError, match="damaged"):
        run("restore", folder, "--check")
    assert "mended: 1" in run("backup", folder, "--keep", 1)
    assert "Whole" in run("restore", folder, "--check")


def test_lost_live_clips_do_not_keep_the_tracks_out(study, folder, settings, start_afresh):
    live("first", settings).unlink()
    damage(live("second", settings))
    with pytest.raises(CommandError, match="The tracks are saved.*first, second"):
        run("backup", folder)
    assert not (folder / "media").exists()
    expected = tracks()
    start_afresh()
    with pytest.raises(CommandError, match="missing or damaged: first, second"):
        run("restore", folder)
    assert tracks() == expected
    Clip.objects.update(withdrawn=True)
    assert "Withdrawn clips with no whole file: first, second" in run("backup", folder)


def test_a_whole_clip_is_never_replaced_by_a_damaged_one(study, folder, settings):
    run("backup", folder)
    damage(live("first", settings))
    run("backup", folder, "--keep", 1)
    damage(copy_of("second", folder))
    add_person(study)
    assert "Clips put back: 1" in run("restore", folder, "--clips")
    assert [live(name, settings).read_text() for name in ("first", "second")] == [
        "the video first",
        "the video second",
    ]
    assert Session.objects.count() == 2


def test_a_failing_bucket_does_not_keep_the_tracks_out(study, folder, use_bucket):
    def refuse(request, respond):
        respond("403 Forbidden", [])
        return []

    with serving(refuse) as port:
        use_bucket({"SALITRACE_S3_BUCKET": "clips", "SALITRACE_S3_ENDPOINT": f"http://127.0.0.1:{port}"})
        with pytest.raises(CommandError, match="The database is saved .* The bucket clips failed"):
            run("backup", folder)
    assert numbers(folder) == [1]


def test_a_backup_does_not_migrate(study, folder):
    backups.forget_a_migration()
    try:
        run("backup", folder)
        assert installation.is_outdated()
    finally:
        installation.apply_migrations()


def test_a_damaged_snapshot_is_refused_before_anything_is_written(study, folder, start_afresh, settings):
    run("backup", folder)
    run("backup", folder)
    damage(snapshots_in(folder)[0].file)
    start_afresh()
    with pytest.raises(CommandError, match="0002.* does not match its checksum"):
        run("restore", folder)
    assert not Study.objects.exists() and not settings.MEDIA_ROOT.exists()
    with pytest.raises(CommandError, match="has no snapshot '3'. It has 0002"):
        run("restore", folder, "--snapshot", 3)


@pytest.mark.parametrize("share", [0, 0.9])
def test_an_empty_or_cut_undated_snapshot_is_refused(tmp_path, admin_user, share):
    folder = released_backup(tmp_path)
    file = snapshots_in(folder)[0].file
    file.write_bytes(file.read_bytes()[: int(file.stat().st_size * share)])
    with pytest.raises(CommandError, match="cannot be restored"):
        run("restore", folder)
    assert User.objects.get() == admin_user


def test_a_load_that_fails_halfway_changes_nothing(study, folder):
    run("backup", folder)
    add_person(study)
    expected, file = tracks(), snapshots_in(folder)[0].file
    file.write_bytes(file.read_bytes()[: -200 if connection.vendor == "postgresql" else -20_000])
    with pytest.raises(InputError):
        database.load(file)
    assert tracks() == expected


def test_a_snapshot_of_no_study_is_refused(folder):
    folder.mkdir()
    database.dump(folder / database.FILES[connection.vendor])
    with pytest.raises(CommandError, match="holds no study"):
        run("restore", folder)


def test_a_later_release_s_snapshot_is_refused(study, folder, start_afresh):
    recorder = MigrationRecorder(connection)
    recorder.record_applied("collector", "9999_later")
    try:
        run("backup", folder)
    finally:
        recorder.record_unapplied("collector", "9999_later")
    start_afresh()
    with pytest.raises(CommandError, match="later release"):
        run("restore", folder)


def test_the_other_kind_of_database_is_refused(tmp_path):
    (other,) = set(database.FILES) - {connection.vendor}
    with pytest.raises(CommandError, match="This is a backup of"):
        run("restore", released_backup(tmp_path, other))


def test_another_program_s_tables_are_not_dropped(tmp_path):
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE invoices (id integer)")
        try:
            with pytest.raises(CommandError, match="another program's tables.*invoices"):
                run("restore", released_backup(tmp_path))
        finally:
            cursor.execute("DROP TABLE invoices")


def test_the_first_release_s_backup_restores_and_is_carried_on(tmp_path, settings):
    folder = released_backup(tmp_path)
    before = state_of(folder)
    assert "undated: main, with 9 sessions and 4 clips" in run("restore", folder)
    assert state_of(folder) == before
    assert all(disk.is_whole(live(clip.name, settings), clip.sha256) for clip in Clip.objects.all())
    assert not installation.is_outdated()

    assert "Clips copied: 0" in run("backup", folder, "--keep", 2)
    assert numbers(folder) == [1, 0]
    run("backup", folder, "--keep", 2)
    assert numbers(folder) == [2, 1]


def cut_short(monkeypatch, module, step, folder):
    def stop(*arguments):
        raise InputError("Stopped")

    with monkeypatch.context() as patch, pytest.raises(CommandError, match="Stopped"):
        patch.setattr(module, step, stop)
        run("restore", folder)


def test_a_restore_cut_short_after_the_load_pays_nothing_and_can_be_run_again(
    study, folder, start_afresh, monkeypatch
):
    run("backup", folder)
    run("backup", folder)
    start_afresh()
    cut_short(monkeypatch, installation, "apply_migrations", folder)
    assert is_held(study)
    with pytest.raises(InputError, match="cut short"):
        installation.migrate()
    with pytest.raises(CommandError, match="Finish it with --snapshot"):
        run("restore", folder, "--snapshot", 1)
    run("restore", folder)
    installation.migrate()
    assert study.restores.holding_pay().exists()
    with pytest.raises(CommandError, match="has studies"):
        run("restore", folder)


def test_a_restore_cut_short_before_the_load_leaves_the_site_free(study, folder, start_afresh, monkeypatch):
    run("backup", folder)
    start_afresh()
    cut_short(monkeypatch, database, "load", folder)
    installation.migrate()
    assert not is_held(make_study())
