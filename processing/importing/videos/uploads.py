"""Imports by background workers. The source travels through storage, so they need share no disk."""

from collections.abc import Iterator
from dataclasses import asdict
from time import sleep
from typing import TYPE_CHECKING

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from collector.codes import new_key
from collector.models import Clip, Study
from processing.importing.videos.names import printable
from processing.importing.videos.outcomes import Outcome, Status
from processing.importing.videos.sources import Details, SourceFile
from processing.jobs import queue
from processing.jobs.names import Name
from processing.models import Job, Upload
from processing.storage import local_file
from salitrace.support.parallel import cores

if TYPE_CHECKING:  # the web process need not load the video libraries
    from processing.importing.videos.candidates import Candidate

TASK = Name.IMPORT_VIDEO
_POLL_SECONDS = 0.5


def accept_upload(
    study: Study, file: File, role: str = Clip.Role.MAIN, details: Details | None = None
) -> Upload:
    """Store the file and queue its import."""
    name = printable(file.name or "")[-255:]
    stored = default_storage.save(f"uploads/{new_key()}", file)
    with transaction.atomic():
        upload = Upload.objects.create(
            study=study, name=name, file=stored, role=role, details=asdict(details or Details())
        )
        queue.enqueue(study, TASK, upload.pk, f"Import {name}")
    return upload


def import_upload(upload_id: int) -> None:
    """The job. The source is kept until it has an outcome that another try would not change."""
    from processing.importing.videos.importing import Batch

    upload = Upload.objects.filter(pk=upload_id).first()
    if upload is None:
        return
    if upload.state == Upload.State.WAITING:
        with local_file(upload.file) as path:
            file = SourceFile(path, upload.name, upload.name, details=Details(**upload.details))
            [outcome] = Batch(upload.study, upload.role, cores()).import_all([file]).outcomes
        if outcome.may_pass:
            raise OSError(outcome.reason)
        waiting = Upload.objects.filter(pk=upload_id, state=Upload.State.WAITING)
        waiting.update(
            state=outcome.status.value, reason=outcome.reason, setting=outcome.setting, clip=outcome.clip
        )
    default_storage.delete(upload.file)


def convert_on_workers(
    study: Study, role: str, candidates: list["Candidate"], _jobs: int
) -> Iterator[tuple["Candidate", Outcome]]:
    """A converter for `import_videos` that queues every file and waits for the workers."""
    waiting = {}
    for new in candidates:
        with new.file.path.open("rb") as content:
            waiting[accept_upload(study, File(content, new.file.name), role, new.file.details).pk] = new
    while waiting:
        sleep(_POLL_SECONDS)
        ended = Job.objects.filter(task=TASK, target__in=waiting).exclude(state__in=queue.UNFINISHED)
        for target, error in list(ended.values_list("target", "error")):
            upload, new = Upload.objects.get(pk=target), waiting.pop(target)
            status = Status.FAILED if upload.state == Upload.State.WAITING else Status(upload.state)
            reason = upload.reason or error
            yield new, Outcome(new.file.label, status, reason, upload.clip, setting=upload.setting)
