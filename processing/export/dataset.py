"""Exporting a study to a folder."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from collector.models import Study
from processing.core.errors import InputError
from processing.core.parallel import parallel_map
from processing.core.reporting import Progress
from processing.export import background, layout, stored
from processing.export.closing import NothingToExport, close_dataset
from processing.export.folder import Folder, open_folder
from processing.export.pieces import Entry, Piece, key_of
from processing.export.plan import choose_clips, export_settings, load_recipe, place_clips
from processing.export.render import Task, render_clip
from processing.export.summary import Summary
from processing.quality.verdicts import update_verdicts


def export_dataset(
    study: Study, out: Path, *, jobs: int, usable_only: bool = False, progress: Progress | None = None
) -> Summary:
    """Bring the verdicts up to date, and then the dataset in `out`."""
    progress = progress or _quiet
    with _dataset_folder(study, out) as folder:
        update_verdicts(study, jobs=jobs)
        study.refresh_from_db()
        settings = export_settings(study, usable_only)
        clips, left_out = choose_clips(study, settings)
        parts = place_clips(study, clips, settings)
        folder.require_free(path for name, part in parts.items() for path in layout.all_paths(name, part))
        tasks = (
            Task(
                load_recipe(clip, parts[clip.name], settings),
                folder.earlier(layout.clip_paths(clip.name, parts[clip.name])).find,
                folder.new_drafts(),
            )
            for clip in clips
        )
        entries: list[Entry] = []
        progress(0, len(clips))
        for task, entry in parallel_map(render_clip, tasks, min(jobs, len(clips)) or 1):
            folder.put_clip(entry.pieces)
            shutil.rmtree(task.drafts)
            entries.append(entry)
            progress(len(entries), len(clips))
        pieces, summary = close_dataset(study, settings, entries, left_out, folder.find, folder.new_drafts())
        folder.finish(pieces)
        return replace(summary, **vars(folder.changes))


def export_through_queue(
    study: Study, out: Path, *, usable_only: bool = False, progress: Progress | None = None
) -> Summary:
    """Have the workers export the study, and copy what `out` lacks from storage."""
    with _dataset_folder(study, out) as folder:
        export = background.start_export(study, usable_only=usable_only)
        try:
            background.wait(export, progress or _quiet)
        except InputError:
            clips, left_out = choose_clips(study, export_settings(study, usable_only))
            if clips:
                raise
            raise NothingToExport(left_out) from None
        by_clip = [[Piece(**piece) for piece in clip.pieces or []] for clip in export.clips.all()]
        folder.require_free(piece.path for piece in stored.pieces_of(export))
        for pieces in by_clip:
            drafts = folder.new_drafts()
            folder.put_clip([stored.fetch(piece, folder.find, drafts) for piece in pieces])
            shutil.rmtree(drafts)
        drafts = folder.new_drafts()
        folder.finish([stored.fetch(Piece(**piece), folder.find, drafts) for piece in export.pieces])
        return Summary(**export.summary | vars(folder.changes))


@contextmanager
def _dataset_folder(study: Study, out: Path) -> Iterator[Folder]:
    with open_folder(out, owner=key_of(study.key)) as folder:
        folder.require_free(layout.DOCUMENTS)
        try:
            yield folder
        except NothingToExport as error:
            # What is there may hold the views of someone who has since been erased.
            folder.finish([])
            removed = f" The earlier dataset in {out} was removed." if folder.changes.removed else ""
            raise InputError(f"{error}{removed}") from None


def _quiet(done: int, total: int) -> None:
    pass
