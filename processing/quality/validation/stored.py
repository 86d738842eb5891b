"""A study's latest validation: asking for one, making it, and telling when it is out of date.

Its row is made before any track is read, and filled in at the end. So an erasure, which deletes the rows,
also stops a run that has read the person's tracks from storing anything.

A study keeps two: the latest of its whole crowd, and the latest of any subgroup.
"""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
from django.db import transaction
from django.db.models import Max, QuerySet, Sum

from collector.locks import lock_study
from collector.models import Reference, Session, Study, View
from collector.models.study import VIEWING
from processing.jobs import queue
from processing.jobs.names import Name
from processing.models import Decision, Job, Judged, Validation
from processing.models.prices import session_cost
from processing.quality import rows, subgroups
from processing.quality.validation.result import VERSION, Result
from salitrace.errors import InputError
from salitrace.support.reporting import Progress, no_progress


def latest(study: Study, *, subgroup: bool = False) -> Validation | None:
    return _of(study, subgroup).filter(version=VERSION).order_by("pk").last()


def latest_result(study: Study) -> Result | None:
    """The stored result, for whatever quotes it. None if there is none, or if it is out of date."""
    validation = latest(study)
    return result_of(validation) if validation and is_current(validation) else None


def result_of(validation: Validation) -> Result:
    return msgspec.json.decode(validation.result, type=Result)


def is_current(validation: Validation) -> bool:
    studies = [Study.objects.get(pk=validation.study_id), *validation.others.order_by("name")]
    return validation.input_hash == _hash_of(studies, validation.viewers)


def waiting(study: Study, *, subgroup: bool = False) -> Job | None:
    """The job of a validation that was asked for and has not ended, or that failed."""
    return _jobs(_of(study, subgroup).filter(version=None)).order_by("pk").last()


@transaction.atomic
def request(study: Study, others: Sequence[Study] = (), viewers: Sequence[str] = ()) -> None:
    """Have it made in the background. Asking again for the same, before that starts, changes nothing."""
    terms = _checked(study, others, viewers)
    lock_study(study.pk)
    unfilled = _of(study, bool(terms)).filter(version=None)
    asked = unfilled.filter(pk__in=_jobs(unfilled).values("target"))
    job = waiting(study, subgroup=bool(terms))
    if job and job.state == Job.State.QUEUED:
        queued = asked.get(pk=job.target)
        if set(queued.others.all()) == set(others) and queued.viewers == terms:
            return
    _delete(asked)
    queue.enqueue(study, Name.VALIDATE_STUDY, _new(study, others, terms).pk, "Validate the study")


def validate_now(
    study: Study,
    others: Sequence[Study] = (),
    jobs: int = 1,
    progress: Progress = no_progress,
    viewers: Sequence[str] = (),
) -> Validation:
    validation = _new(study, others, _checked(study, others, viewers))
    try:
        if not _fill(validation, jobs, progress):
            raise InputError("Someone was erased meanwhile, or a newer validation has ended. Run it again.")
    finally:
        study.validations.filter(pk=validation.pk, version=None).delete()
    return validation


def validate_study(validation_id: int) -> None:
    """The background job."""
    for validation in Validation.objects.filter(pk=validation_id, version=None):
        _fill(validation, 1, no_progress)


def discard_validations(study: Study) -> None:
    """Delete every report that this study's tracks went into, with those that are being made."""
    _delete(study.validations.all())
    _delete(Validation.objects.filter(others=study))


def _of(study: Study, subgroup: bool) -> QuerySet[Validation]:
    return study.validations.exclude(viewers=[]) if subgroup else study.validations.filter(viewers=[])


def _checked(study: Study, others: Sequence[Study], viewers: Sequence[str]) -> list[str]:
    """Refuses what cannot be validated, and returns the subgroup's terms."""
    from processing.quality.validation.pairs import check_others

    check_others(study, others)
    if viewers and others:
        raise InputError("Studies are compared as whole crowds. Choose either some viewers or other studies.")
    return subgroups.checked_terms(study, viewers)


@transaction.atomic
def _new(study: Study, others: Sequence[Study], terms: list[str]) -> Validation:
    validation = Validation.objects.create(study=study, viewers=terms)
    validation.others.set(others)
    return validation


def _fill(validation: Validation, jobs: int, progress: Progress) -> bool:
    """Returns whether its row was still there to be filled."""
    # Imported here, so that a page that shows a stored result loads none of their libraries.
    from processing.quality.validation import analysis, figures
    from processing.quality.verdicts import update_verdicts

    study, others = validation.study, list(validation.others.order_by("name"))
    for one in (study, *others):
        with transaction.atomic():
            lock_study(one.pk)  # waits out an erasure that began too early to see this row
        update_verdicts(one, jobs=jobs)
    # Of the very settings that are used, and before any track is read: a later change makes it out of date.
    validation.input_hash = _hash_of([study, *others], validation.viewers)
    sessions = subgroups.matching_sessions(study, validation.viewers)
    findings = analysis.examine(study, sessions, others=others, jobs=jobs, progress=progress)
    result = replace(findings.result, viewers=subgroups.in_words(validation.viewers))
    validation.result = msgspec.json.encode(result).decode()
    validation.figures = figures.draw(study, findings)
    validation.version = VERSION
    fields = {name: getattr(validation, name) for name in ("input_hash", "result", "figures", "version")}
    with transaction.atomic():
        lock_study(study.pk)
        if not Validation.objects.filter(pk=validation.pk).update(**fields):
            return False
        _delete(_of(study, bool(validation.viewers)).filter(pk__lt=validation.pk))
    return True


def _jobs(validations: QuerySet[Validation]) -> QuerySet[Job]:
    return Job.objects.filter(task=Name.VALIDATE_STUDY, target__in=validations.values("pk"))


def _delete(validations: QuerySet[Validation]) -> None:
    doomed = Validation.objects.filter(pk__in=list(validations.values_list("pk", flat=True)))
    _jobs(doomed).delete()
    doomed.delete()


def _hash_of(studies: Sequence[Study], terms: Sequence[str]) -> str:
    """A digest of all that a result depends on, from aggregates that read no track."""
    inputs = [_inputs(study) for study in studies]
    if terms:  # an import of attributes changes who is in a subgroup
        inputs.append([subgroups.matching_sessions(studies[0], terms).aggregate(**rows.membership())])
    return rows.digest(inputs)


def _inputs(study: Study) -> list[object]:
    imported = View.objects.filter(session__study=study, session__kind=Session.Kind.IMPORTED)
    decisions = Decision.objects.filter(session__study=study, question=Decision.Question.USE)
    figures = (
        study.shift_ms,
        study.trim_ms,
        study.sigma,
        study.main_clips,
        session_cost(study),
        study.simulated,
    )
    return [
        study.name,
        study.currency,
        [getattr(study, name) for name in VIEWING],  # a comparison of studies quotes them
        [float(figure) for figure in figures],
        list(study.clips.filter(withdrawn=False).order_by("pk").values_list("pk", "name", "role")),
        Reference.objects.filter(clip__study=study).aggregate(**rows.membership()),
        # The filter's own digest covers its thresholds. What follows also changes before it has run.
        list(Judged.objects.filter(study=study).values_list("input_hash", flat=True)),
        rows.ended(study).aggregate(steps=Sum("step"), **rows.membership()),
        imported.aggregate(**rows.membership()),
        decisions.aggregate(Max("pk")),
    ]
