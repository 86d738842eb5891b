"""Checking a backup and restoring from it. Nothing here writes to the backup's folder."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader

from collector.models import Clip, Study
from processing.export.background import discard_stored_exports
from processing.jobs.names import Name
from processing.models import Job, TruthTable, Upload
from processing.operations import installation
from processing.operations.backup import database, disk, unfinished
from processing.operations.backup.clips import ClipFile, any_in_use, files_of, live_file
from processing.operations.backup.database import Damaged
from processing.operations.backup.snapshots import NAMED, Snapshot, named
from processing.pay.restores import hold_pay
from processing.storage import store
from salitrace.errors import InputError
from salitrace.support.names import listed
from salitrace.support.reporting import Progress


@dataclass
class ClipsRestored:
    copied: int = 0
    lost: list[ClipFile] = field(default_factory=list)  # whole in neither place


def restore(snapshot: Snapshot, progress: Progress) -> ClipsRestored:
    """Nothing is written before the snapshot is known to be good, and the installation to be empty."""
    _refuse_unusable(snapshot)
    _refuse_backup_as_data_folder(snapshot)
    _refuse_occupied(snapshot)
    installation.make_data_folder()
    # The database comes last, so that a restore that was cut short can be run again.
    clips = _put_back(snapshot.clips(), snapshot.folder, progress)
    with installation.schema_lock():
        _refuse_occupied(snapshot)  # copying the clips may have taken hours
        if not installation.unfinished_restore():
            unfinished.begin(snapshot)
            database.load(snapshot.file)
        installation.apply_migrations()
        hold_pay()
        for study in Study.objects.all():
            discard_stored_exports(study)  # their files are not in the backup
        _give_up_lost_uploads()
        unfinished.end()
    return clips


@transaction.atomic
def _give_up_lost_uploads() -> None:
    """A backup leaves out the files that were waiting to be imported, so their jobs could only fail."""
    why = "It was still waiting when the backup was taken, so it was not restored. Upload it again."
    for upload in Upload.objects.filter(state=Upload.State.WAITING):
        if not default_storage.exists(upload.file):
            Upload.objects.filter(pk=upload.pk).update(state=Upload.State.FAILED, reason=why)
            Job.objects.filter(task=Name.IMPORT_VIDEO, target=upload.pk).delete()
    for table in TruthTable.objects.filter(outcome=""):
        if not default_storage.exists(table.file):
            TruthTable.objects.filter(pk=table.pk).update(refused=True, outcome=why, preview=None)
            Job.objects.filter(task=Name.IMPORT_TRUTH, target=table.pk).delete()


def restore_clips(folder: Path, progress: Progress) -> ClipsRestored:
    """Put back the files that a working installation has lost. Its database is only read."""
    installation.require_studies()
    return _put_back(files_of(Clip.objects.values("file", "sha256", "name", "withdrawn")), folder, progress)


def _put_back(clips: list[ClipFile], folder: Path, progress: Progress) -> ClipsRestored:
    result = ClipsRestored()
    for done, clip in enumerate(clips, 1):
        with live_file(clip) as live:
            needed = live is None
        if needed and disk.is_whole(clip.path_in(folder), clip.sha256):
            store(clip.path_in(folder), clip.name)
            result.copied += 1
        elif needed:
            result.lost.append(clip)
        progress(done, len(clips))
    return result


def _refuse_unusable(snapshot: Snapshot) -> None:
    try:
        snapshot.verify()
    except Damaged as error:
        raise InputError(
            f"Snapshot {snapshot} cannot be restored: {error}. "
            "`restore FOLDER --check` lists the snapshots, and --snapshot chooses one."
        ) from error
    kind = database.KINDS[snapshot.file.name]
    if kind != connection.display_name:
        raise InputError(
            f"This is a backup of {kind}, and the installation uses {connection.display_name}. "
            "Check DATABASE_URL."
        )
    known = MigrationLoader(None).disk_migrations
    for row in database.rows(snapshot.file, "django_migrations"):
        if row["app"] in ("collector", "processing") and (row["app"], row["name"]) not in known:
            raise InputError(f"Snapshot {snapshot} is from a later release. Upgrade Salitrace first.")


def _refuse_backup_as_data_folder(snapshot: Snapshot) -> None:
    """The site would take the backup's clips for its own, and leave no second copy of them."""
    if settings.DATA in (snapshot.folder, snapshot.place):
        raise InputError(f"SALITRACE_DATA is the backup itself, {settings.DATA}. Set it to a new folder.")


def _refuse_occupied(snapshot: Snapshot) -> None:
    if begun := installation.unfinished_restore():
        if begun != str(snapshot):
            raise InputError(
                f"The restore of snapshot {begun} was cut short. Finish it with --snapshot {begun}."
            )
        return
    if installation.has_studies():
        raise InputError(
            "This installation has studies. Restore into an empty database and data folder, "
            "or add --clips to put back lost clips alone."
        )
    ours = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    if others := [name for name in installation.tables() if not name.startswith(ours)]:
        raise InputError(
            f"The database has another program's tables, which a restore would drop: {listed(others, NAMED)}."
        )


@dataclass(frozen=True)
class Finding:
    snapshot: Snapshot
    whole: bool
    text: str


def check(snapshots: list[Snapshot], progress: Progress) -> Iterator[Finding]:
    """Read every byte that restoring these would need. It takes no installation."""
    sound: dict[ClipFile, bool] = {}
    for done, snapshot in enumerate(snapshots, 1):
        try:
            snapshot.verify()
            contents, clips = snapshot.contents(), snapshot.clips()
        except Damaged as error:
            yield Finding(snapshot, False, f"cannot be restored: {error}")
        else:
            for clip in set(clips) - set(sound):
                sound[clip] = disk.is_whole(clip.path_in(snapshot.folder), clip.sha256)
            lost = [clip for clip in clips if not sound[clip]]
            state = f"Missing or damaged clips: {named(lost)}" if lost else "Whole"
            yield Finding(snapshot, not any_in_use(lost), f"{contents}. {state}")
        progress(done, len(snapshots))
