"""What nobody asks for, but must happen soon. Any number of workers may do it at once."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from collector import assignment
from collector.models import Participant, Session, Study
from processing import jobs
from processing.models import Job
from processing.quality.verdicts import stale_studies

_JUDGE = "processing.quality.verdicts.judge_study"
_PREVIEWS_KEPT = timedelta(days=1)
# A long queue is already with the broker, so only its head is sent again.
_RESENT = 50


def keep_house() -> None:
    now = timezone.now()
    for study in Study.objects.all():
        assignment.expire(study, now)
    # Found here rather than queued by the last upload, so that assessors never depend on the broker.
    for study in stale_studies():
        if not Job.objects.filter(task=_JUDGE, target=study.pk).exclude(state=Job.State.DONE).exists():
            jobs.enqueue(study, _JUDGE, study.pk, "Judge new sessions")
    old = Session.objects.filter(kind=Session.Kind.PREVIEW, active_at__lt=now - _PREVIEWS_KEPT)
    if ids := list(old.values_list("participant", flat=True)):
        Participant.objects.filter(pk__in=ids).delete()
    jobs.send(
        jobs.due().filter(sent_at__lt=now - settings.JOB_LEASE / 2).values_list("pk", flat=True)[:_RESENT]
    )
