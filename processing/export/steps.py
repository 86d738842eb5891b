"""The jobs of a background export: one to plan it, one per clip, and one to close it.

Each is safe to repeat, and does nothing once its export has ended, been superseded or been discarded.
"""

import tempfile
from dataclasses import asdict, replace
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from collector import assignment
from processing import jobs
from processing.core.errors import InputError
from processing.core.parallel import parallel_map
from processing.export import archives, background, stored
from processing.export.closing import NothingToExport, close_dataset
from processing.export.pieces import Entry, Piece
from processing.export.plan import choose_clips, export_settings, load_recipe, place_clips
from processing.export.render import Task, render_clip
from processing.models import Export, ExportedClip
from processing.models.export import UNDER_WAY
from processing.quality.verdicts import update_verdicts


def plan(export_id: int) -> None:
    unplanned = Export.objects.filter(UNDER_WAY, pk=export_id, settings__isnull=True)
    if not (export := unplanned.first()):
        return
    study = export.study
    update_verdicts(study)
    settings = export_settings(study, export.usable_only)
    clips, left_out = choose_clips(study, settings)
    if not clips:
        raise NothingToExport(left_out)
    parts = place_clips(study, clips, settings)
    # No lock on the study: assessors would wait for it while thousands of jobs are queued.
    with transaction.atomic():
        if unplanned.update(settings=settings, left_out=left_out):
            rows = [ExportedClip(export=export, name=name, part=part) for name, part in parts.items()]
            for row in ExportedClip.objects.bulk_create(rows):
                jobs.enqueue(study, background.RENDER, row.pk, f"Export: clip {row.name}")


def render(row_id: int) -> None:
    rows = ExportedClip.objects.filter(export__in=Export.objects.filter(UNDER_WAY))
    if not (row := rows.select_related("export__study").filter(pk=row_id).first()):
        return
    if row.pieces is None:
        try:
            entry = _render(row)
            pieces = [piece.as_json() for piece in entry.pieces]
            rows.filter(pk=row_id, pieces__isnull=True).update(pieces=pieces, info=entry.info)
        finally:
            # What was stored after the export was discarded may hold the views of an erased participant.
            if not Export.objects.filter(pk=row.export_id).exists():
                stored.sweep(row.export.study_id)
    with transaction.atomic():
        if rows.filter(pk=row_id).exists() and not row.export.clips.filter(pieces__isnull=True).exists():
            jobs.enqueue(
                row.export.study, background.CLOSE, row.export_id, "Export: the prior and the manifest"
            )


def close(export_id: int) -> None:
    export = Export.objects.filter(pk=export_id).select_related("study").first()
    if export is None:
        return
    try:
        if not (export.finished_at or export.superseded):
            _close(export)
    finally:
        stored.sweep(export.study_id)


def _render(row: ExportedClip) -> Entry:
    study = row.export.study
    if not (clip := study.clips.filter(name=row.name).first()):
        raise InputError(f"Clip {row.name} was deleted or renamed meanwhile. Export again.")
    earlier = ExportedClip.objects.filter(export__study=study, name=row.name)
    find = stored.finder(earlier.values_list("pieces", flat=True))
    with tempfile.TemporaryDirectory(prefix="salitrace-") as drafts:
        task = Task(load_recipe(clip, row.part, row.export.settings or {}), find, Path(drafts))
        [(_, entry)] = parallel_map(render_clip, [task], jobs=1)
        return replace(entry, pieces=[stored.put(row.export, piece) for piece in entry.pieces])


def _close(export: Export) -> None:
    study = export.study
    entries = [
        Entry(row.name, row.part, row.info, [Piece(**piece) for piece in row.pieces or []])
        for row in export.clips.all()
    ]
    find = stored.finder(study.exports.values_list("pieces", flat=True))
    with tempfile.TemporaryDirectory(prefix="salitrace-") as drafts:
        made, summary = close_dataset(
            study, export.settings or {}, entries, export.left_out, find, Path(drafts)
        )
        pieces = [stored.put(export, piece) for piece in made]
    with transaction.atomic():
        assignment.lock(study.pk)
        if Export.objects.filter(UNDER_WAY, pk=export.pk).update(
            pieces=[piece.as_json() for piece in pieces],
            downloads=archives.sizes([*pieces, *(piece for entry in entries for piece in entry.pieces)]),
            summary=asdict(summary),
            finished_at=timezone.now(),
        ):
            background.delete(study.exports.filter(pk__lt=export.pk))
