"""Background work. The database holds its state, so a broker that loses messages loses no work.

A runner claims a job by a conditional UPDATE and renews a lease while it works. If it is killed, the
lease ends and the job is due again, until its attempts are used up.
"""

import logging
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import DatabaseError, InterfaceError, close_old_connections, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from collector.codes import new_key
from collector.errors import Refusal
from collector.models import Study
from processing.core.errors import InputError
from processing.core.reporting import Progress
from processing.models import Job

MAX_ATTEMPTS = 3
UNFINISHED = (Job.State.QUEUED, Job.State.RUNNING)
log = logging.getLogger(__name__)


def enqueue(study: Study, task: str, target: int, label: str) -> Job:
    """Have `task(target)` called soon. If it is running now, it runs once more afterwards."""
    job, created = Job.objects.get_or_create(
        task=task, target=target, defaults={"study": study, "label": label[:300]}
    )
    if created:
        transaction.on_commit(lambda: send([job.pk]))
    else:
        retry(job)
    return job


def retry(job: Job) -> None:
    Job.objects.filter(pk=job.pk).update(state=Job.State.QUEUED, attempts=0, error="")
    transaction.on_commit(lambda: send([job.pk]))


def due() -> QuerySet[Job]:
    return Job.objects.filter(state__in=UNFINISHED, due_at__lte=timezone.now()).order_by("pk")


def send(job_ids: Iterable[int]) -> None:
    """Tell Celery, if it is in use. What cannot be sent now is sent by a later round of housekeeping."""
    if not settings.BROKER_URL:
        return
    from kombu.exceptions import OperationalError

    try:
        for pk in job_ids:
            import_string(settings.CELERY_APP).send_task("run_job", args=[pk], ignore_result=True)
            Job.objects.filter(pk=pk).update(sent_at=timezone.now())
    except OperationalError as error:
        log.warning("The broker is unreachable, so work waits in the database: %s", error)


def run(job_id: int) -> bool:
    """Run the job if it is due and nobody else has it. Returns whether this call did."""
    runner = new_key()
    claimed = (
        due()
        .filter(pk=job_id)
        .update(
            state=Job.State.RUNNING,
            runner=runner,
            attempts=F("attempts") + 1,
            due_at=timezone.now() + settings.JOB_LEASE,
        )
    )
    if not claimed:
        return False
    mine = Job.objects.filter(pk=job_id, runner=runner)
    job = mine.get()
    with _lease(mine):
        state, error = _attempt(job)
    delay = settings.JOB_LEASE / 4 * job.attempts * (state == Job.State.QUEUED)
    with transaction.atomic():
        mine.update(due_at=timezone.now() + delay)
        # A job that was queued again meanwhile stays queued.
        mine.filter(state=Job.State.RUNNING).update(state=state, error=error)
    return True


def _attempt(job: Job) -> tuple[str, str]:
    if job.attempts > MAX_ATTEMPTS:
        return Job.State.FAILED, "Its worker was killed each time, perhaps for lack of memory."
    try:
        import_string(job.task)(job.target)
    except (InputError, Refusal) as error:
        log.warning("Failed: %r: %s", job.label, error)
        return Job.State.FAILED, str(error)
    except Exception as error:
        log.exception("Attempt %d of %d failed: %r", job.attempts, MAX_ATTEMPTS, job.label)
        state = Job.State.QUEUED if job.attempts < MAX_ATTEMPTS else Job.State.FAILED
        return state, f"{type(error).__name__}: {error}"
    log.info("Done: %r", job.label)
    return Job.State.DONE, ""


@contextmanager
def _lease(mine: QuerySet[Job]) -> Iterator[None]:
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(settings.JOB_LEASE.total_seconds() / 4):
            with suppress(DatabaseError, InterfaceError):
                mine.update(due_at=timezone.now() + settings.JOB_LEASE)
            connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def run_due() -> None:
    """Work in this process until nothing is due."""
    while pk := due().values_list("pk", flat=True).first():
        run(pk)


def wait(jobs: QuerySet[Job], progress: Progress | None = None) -> QuerySet[Job]:
    """Block until workers have ended these jobs. Returns those that failed."""
    while True:
        total, left = jobs.count(), jobs.filter(state__in=UNFINISHED).count()
        if progress:
            progress(total - left, total)
        if not left:
            return jobs.filter(state=Job.State.FAILED)
        time.sleep(0.5)
        close_old_connections()
