"""A backup is a folder with the database and the clips. All else is computed from those."""

import hashlib
import os
import shutil
from pathlib import Path

from django.db import connection

from collector.models import Clip, Study
from processing.backup import database
from processing.core.errors import InputError
from processing.core.reporting import Progress
from processing.export.background import discard_exports
from processing.management.study import migrate
from processing.storage import local_file, store


def _publish(draft: Path, path: Path) -> None:
    with draft.open("rb") as file:
        os.fsync(file.fileno())
    draft.replace(path)


def back_up(folder: Path, progress: Progress) -> None:
    """Safe during collection. An earlier backup there stays whole until this one is, and lends its clips."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    snapshot, copy = folder / "database.partial", folder / "clip.partial"
    snapshot.unlink(missing_ok=True)
    database.dump(snapshot)
    # Listed after the snapshot, so that no clip in it is missed. A clip's file never changes.
    names = sorted(set(Clip.objects.values_list("file", flat=True)))
    for done, name in enumerate(names, 1):
        target = folder / "media" / name
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            with local_file(name) as source:
                _publish(shutil.copyfile(source, copy), target)
        progress(done, len(names))
    _publish(snapshot, folder / database.FILES[connection.vendor])


def restore(folder: Path, progress: Progress) -> None:
    snapshot = folder / database.FILES[connection.vendor]
    if not snapshot.is_file():
        raise InputError(
            f"{folder} has no {snapshot.name}, so it is no whole backup of {connection.display_name}."
        )
    if Study._meta.db_table in connection.introspection.table_names() and Study.objects.exists():
        raise InputError("This installation has studies. Restore into an empty database and data folder.")
    files = [path for path in sorted((folder / "media").rglob("*")) if path.is_file()]
    checksums = {}
    # The database comes last, so that a restore that was cut short can be run again.
    for done, path in enumerate(files, 1):
        name = path.relative_to(folder / "media").as_posix()
        with path.open("rb") as file:
            checksums[name] = hashlib.file_digest(file, "sha256").hexdigest()
        store(path, name)
        progress(done, len(files))
    database.load(snapshot)
    migrate()
    for study in Study.objects.all():
        discard_exports(study)  # their files are not in the backup
    if lost := [clip.name for clip in Clip.objects.all() if checksums.get(clip.file) != clip.sha256]:
        raise InputError(
            f"The tracks are restored, but these clips' files are missing or damaged: {', '.join(lost)}"
        )
