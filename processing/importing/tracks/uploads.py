"""Eye-tracking truth from uploaded tables: a preview first, and the import once someone confirms it.

A job does both, as a table can have millions of rows. An upload changes only under its study's lock, so an
erasure sees either its job, and waits, or an upload that it can discard.
"""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, Max
from django.utils import timezone

from collector.codes import new_key
from collector.errors import Refusal
from collector.locks import lock_study
from collector.models import Reference, Study
from processing.importing.tracks.options import PAGE_WORDS, Options, Picture, UnseenTruth
from processing.importing.videos.names import printable
from processing.jobs import queue
from processing.jobs.names import Name
from processing.models import Job, TruthTable
from processing.storage import local_file
from salitrace.errors import InputError

KEPT = timedelta(days=1)  # an upload that nobody confirms or changes
CHANGED = "How these tables are read was changed meanwhile. Check the new preview first."
_MAX_NAME_BYTES = 240  # file systems allow 255


def newest_truth() -> int:
    """The id of the latest track. A page keeps it, so that its form spares whatever is imported later."""
    return Reference.objects.aggregate(newest=Max("pk", default=0))["newest"]


def accept_tables(study: Study, files: Sequence[File]) -> TruthTable:
    """Keep the files, and have their preview made. Returns the first, which stands for the upload."""
    # Rows before files, so that a crash leaves no file that the sweep does not know.
    tables: list[TruthTable] = []
    with transaction.atomic():
        for file in files:
            name, first = printable(file.name or "")[-255:], tables[0] if tables else None
            tables.append(study.truth_tables.create(name=name, file=f"uploads/{new_key()}", first=first))
    upload = tables[0]
    try:
        for table, file in zip(tables, files, strict=True):
            default_storage.save(table.file, file)
        with _unchanged(upload, upload.version):
            _enqueue(upload, "Preview")
    except Exception:
        _delete(upload, [table.file for table in tables])
        raise
    return upload


def choose(upload: TruthTable, choices: dict[str, Any], seen_version: int) -> None:
    """Have the preview made again, with other fields of `Options`."""
    with _unchanged(upload, seen_version) as row:
        row.update(choices=choices, version=F("version") + 1, preview=None, changed_at=timezone.now())
        _enqueue(upload, "Preview")


def confirm(upload: TruthTable, seen_version: int) -> None:
    """Have it imported, exactly as the preview that was seen shows it."""
    with _unchanged(upload, seen_version) as row:
        preview = row.get().preview
        if not preview or preview["problem"]:
            raise InputError("These tables cannot be imported until their preview shows the gaze.")
        row.update(confirmed=True, preview={"newest": preview["newest"]})
        _enqueue(upload, "Import")


def discard(upload: TruthTable) -> None:
    """Delete an upload that is not confirmed."""
    with transaction.atomic():
        lock_study(upload.study_id)
        if upload.together().filter(confirmed=True).exists():
            raise InputError("These tables were imported meanwhile. Remove their tracks instead.")
        upload.together().update(outcome="It was discarded.", refused=True, preview=None)
    _delete(upload, list(upload.together().values_list("file", flat=True)))


def sweep_abandoned(now: datetime) -> None:
    old = TruthTable.objects.filter(first=None, confirmed=False, changed_at__lt=now - KEPT)
    for upload in old:
        with suppress(InputError):  # it was confirmed just now
            discard(upload)


def import_table(table_id: int) -> None:
    """The job. It previews or imports, whichever is due."""
    for upload in TruthTable.objects.filter(pk=table_id):
        if not upload.outcome and not upload.confirmed:
            _preview(upload)
            return
        if not upload.outcome:
            try:
                _import(upload)
            except UnseenTruth as error:
                _ask_again(upload, str(error))
                return
        for name in upload.together().values_list("file", flat=True):
            default_storage.delete(name)


def _preview(upload: TruthTable, notice: str = "") -> None:
    from processing.importing.tracks.preview import make_preview

    newest = newest_truth()  # first, so that what arrives during the reading counts as unseen
    with _on_disk(upload) as paths:
        preview = make_preview(upload.study, paths, _options(upload)) | {"newest": newest, "notice": notice}
    # If the choices have changed meanwhile, the job runs again.
    waiting = TruthTable.objects.filter(pk=upload.pk, version=upload.version, outcome="", confirmed=False)
    waiting.update(preview=preview)


def _ask_again(upload: TruthTable, why: str) -> None:
    """Take the confirmation back, and keep the files for a new preview."""
    with transaction.atomic():
        lock_study(upload.study_id)
        row = TruthTable.objects.filter(pk=upload.pk)
        row.update(confirmed=False, version=F("version") + 1, preview=None, changed_at=timezone.now())
        upload.refresh_from_db()
    _preview(upload, why)


def _import(upload: TruthTable) -> None:
    from processing.importing.tracks.importing import import_tracks

    try:
        with _on_disk(upload) as paths:
            summary = import_tracks(
                upload.study,
                *paths,
                options=_options(upload),
                reference=True,
                skip_unknown=True,
                replace=True,
                newest_seen=(upload.preview or {}).get("newest"),
            )
    except UnseenTruth:
        raise
    except (InputError, Refusal) as error:
        upload.together().update(outcome=str(error), refused=True, preview=None)
    else:
        upload.together().update(outcome=" ".join(summary.lines()), preview=None)


def _options(upload: TruthTable) -> Options:
    picture = upload.choices.get("picture")
    return Options(**upload.choices | {"picture": picture and Picture(*picture)}, words=PAGE_WORDS)


@contextmanager
def _on_disk(upload: TruthTable) -> Iterator[list[Path]]:
    """The files under their own names, which messages cite and which can be people's."""
    with ExitStack() as stack:
        paths = []
        for table in upload.together():
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            paths.append(folder / table.name.encode()[-_MAX_NAME_BYTES:].decode(errors="ignore"))
            paths[-1].symlink_to(stack.enter_context(local_file(table.file)))
        yield paths


@contextmanager
def _unchanged(upload: TruthTable, seen_version: int) -> Iterator[Any]:
    """Under the lock: the upload's row as a query, if it is still as the user saw it."""
    with transaction.atomic():
        lock_study(upload.study_id)
        row = TruthTable.objects.filter(pk=upload.pk, outcome="", confirmed=False)
        if not row.exists():
            raise InputError("These tables have been imported or discarded already.")
        if not row.filter(version=seen_version).exists():
            raise InputError(CHANGED)
        yield row


def _enqueue(upload: TruthTable, verb: str) -> None:
    label = f"{verb} truth from {upload.name}"[:300]
    job = queue.enqueue(upload.study, Name.IMPORT_TRUTH, upload.pk, label)
    Job.objects.filter(pk=job.pk).update(label=label)


def _delete(upload: TruthTable, files: list[str]) -> None:
    Job.objects.filter(task=Name.IMPORT_TRUTH, target=upload.pk).delete()
    for name in files:
        default_storage.delete(name)
    upload.together().delete()
