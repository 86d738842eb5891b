"""The jobs of a background export: one to plan it, one per clip, and one to finalize it.

Each is safe to repeat, and does nothing once its export has ended, been superseded or been discarded.
"""

import tempfile
from dataclasses import asdict, replace
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from collector.locks import lock_study
from processing.export import archives, background, stored
from processing.export.artifacts import Artifact, Entry
from processing.export.finalize import finalize_dataset
from processing.export.plan import ChosenClip, Plan, load_recipe, make_plan
from processing.export.render import Task, render_clip
from processing.export.sweeping import sweep
from processing.jobs import queue
from processing.jobs.names import Name
from processing.models import Export, ExportedClip
from processing.models.export import UNDER_WAY
from salitrace.support.parallel import parallel_map


def plan(export_id: int) -> None:
    unplanned = Export.objects.filter(UNDER_WAY, pk=export_id, settings__isnull=True)
    if not (export := unplanned.first()):
        return
    study = export.study
    made = make_plan(study, usable_only=export.usable_only, viewers=export.viewers)
    # No lock on the study: assessors would wait for it while thousands of jobs are queued.
    with transaction.atomic():
        if unplanned.update(
            settings=made.settings, left_out=made.left_out, exclusions=made.exclusions, facts=made.facts
        ):
            rows = [ExportedClip(export=export, **vars(clip)) for clip in made.clips]
            for row in ExportedClip.objects.bulk_create(rows):
                queue.enqueue(study, Name.EXPORT_CLIP, row.pk, f"Export: clip {row.name}")


def render(row_id: int) -> None:
    rows = ExportedClip.objects.filter(export__in=Export.objects.filter(UNDER_WAY))
    if not (row := rows.select_related("export__study").filter(pk=row_id).first()):
        return
    if row.artifacts is None:
        try:
            entry = _render(row)
            artifacts = [artifact.as_json() for artifact in entry.artifacts]
            rows.filter(pk=row_id, artifacts__isnull=True).update(artifacts=artifacts, info=entry.info)
        finally:
            # What was stored after the export was discarded may hold the views of an erased participant.
            if not Export.objects.filter(pk=row.export_id).exists():
                sweep(row.export.study_id)
    with transaction.atomic():
        if rows.filter(pk=row_id).exists() and not row.export.clips.filter(artifacts__isnull=True).exists():
            label = "Export: the prior and the manifest"
            queue.enqueue(row.export.study, Name.FINALIZE_EXPORT, row.export_id, label)


def finalize_export(export_id: int) -> None:
    export = Export.objects.filter(pk=export_id).select_related("study").first()
    if export is None:
        return
    try:
        if not (export.finished_at or export.superseded):
            _finalize(export)
    finally:
        sweep(export.study_id)


def _chosen(row: ExportedClip) -> ChosenClip:
    return ChosenClip(row.name, row.part, row.views, row.info)


def _render(row: ExportedClip) -> Entry:
    study = row.export.study
    find = stored.finder(ExportedClip.objects.filter(export__study=study, name=row.name))
    with tempfile.TemporaryDirectory() as drafts:
        task = Task(load_recipe(study, _chosen(row), row.export.settings or {}), find, Path(drafts))
        [(_, entry)] = parallel_map(render_clip, [task], jobs=1)
        return replace(entry, artifacts=[_store(row.export, artifact) for artifact in entry.artifacts])


def _store(export: Export, artifact: Artifact) -> Artifact:
    # An erasure on another machine cannot delete this job's drafts at once, so the job has to ask.
    if not Export.objects.filter(pk=export.pk).exists():
        raise background.Discarded
    return stored.put(export, artifact)


def _finalize(export: Export) -> None:
    study, rows = export.study, list(export.clips.all())
    planned = Plan(
        export.settings or {}, list(map(_chosen, rows)), export.left_out, export.exclusions, export.facts
    )
    entries = [
        Entry(row.name, row.part, row.info, [Artifact(**artifact) for artifact in row.artifacts or []])
        for row in rows
    ]
    find = stored.finder(study.exports.all())
    with tempfile.TemporaryDirectory() as drafts:
        made, summary = finalize_dataset(study, planned, entries, find, Path(drafts))
        artifacts = [_store(export, artifact) for artifact in made]
    downloads = archives.sizes([*artifacts, *(artifact for entry in entries for artifact in entry.artifacts)])
    with transaction.atomic():
        lock_study(study.pk)
        if Export.objects.filter(UNDER_WAY, pk=export.pk).update(
            artifacts=[artifact.as_json() for artifact in artifacts],
            downloads=downloads,
            summary=asdict(summary),
            finished_at=timezone.now(),
        ):
            alike = background.of_kind(study, subgroup=bool(export.viewers))
            background.delete((alike | study.exports.filter(superseded=True)).filter(pk__lt=export.pk))
