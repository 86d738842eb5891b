"""Exporting a study to a folder."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from collector.models import Study
from processing.export import background, erased, held, layout, ledger, stored
from processing.export.artifacts import Artifact, Entry
from processing.export.finalize import finalize_dataset
from processing.export.folder import Folder, open_folder
from processing.export.plan import Plan, load_recipe, make_plan
from processing.export.render import Task, render_clip
from processing.export.summary import Summary
from processing.export.truth import load_truth_recipe, make_truth_plan
from processing.export.unsafe_folders import refuse_unsafe_folder
from processing.quality.subgroups import checked_terms
from salitrace.errors import InputError
from salitrace.support.parallel import parallel_map
from salitrace.support.reporting import Progress, no_progress
from salitrace.support.spreading import spread

# Threads take a few clips, since starting a process costs a fifth as much as a clip. Processes take many,
# since checking files that are up to date holds the interpreter's lock.
_FEW_CLIPS_A_JOB = 4


def export_dataset(
    study: Study,
    out: Path,
    *,
    jobs: int,
    usable_only: bool = False,
    viewers: Sequence[str] = (),
    progress: Progress = no_progress,
) -> Summary:
    """Bring the verdicts up to date, and then the dataset in `out`."""
    terms = checked_terms(study, viewers)
    with _updating(study, out, terms=terms) as folder:
        plan = make_plan(study, usable_only=usable_only, jobs=jobs, viewers=terms)
        summary = _fill(folder, study, plan, jobs, progress)
    return replace(summary, **vars(folder.changes))


def export_truth(study: Study, out: Path, *, jobs: int, progress: Progress = no_progress) -> Summary:
    """Bring the dataset of the study's eye tracking in `out` up to date."""
    with _updating(study, out, truth=True) as folder:
        summary = _fill(folder, study, make_truth_plan(study), jobs, progress)
    return replace(summary, **vars(folder.changes))


def _fill(folder: Folder, study: Study, plan: Plan, jobs: int, progress: Progress) -> Summary:
    load = load_truth_recipe if plan.eye_tracking else load_recipe
    folder.require_free(path for clip in plan.clips for path in layout.all_paths(clip.name, clip.part))
    tasks = (
        Task(
            load(study, clip, plan.settings),
            folder.earlier(layout.clip_paths(clip.name, clip.part)).find,
            folder.drafts.new_folder(),
        )
        for clip in plan.clips
    )
    entries: list[Entry] = []
    progress(0, len(plan.clips))
    each_of = spread if len(plan.clips) <= _FEW_CLIPS_A_JOB * jobs else parallel_map
    for task, entry in each_of(render_clip, tasks, min(jobs, len(plan.clips))):
        folder.add_clip(entry.artifacts)
        shutil.rmtree(task.drafts)
        entries.append(entry)
        progress(len(entries), len(plan.clips))
    artifacts, summary = finalize_dataset(study, plan, entries, folder.find, folder.drafts.new_folder())
    folder.add(artifacts)
    return summary


def export_through_queue(
    study: Study,
    out: Path,
    *,
    usable_only: bool = False,
    viewers: Sequence[str] = (),
    progress: Progress = no_progress,
) -> Summary:
    """Have the workers export the study, and copy what `out` lacks from storage."""
    terms = checked_terms(study, viewers)
    with _updating(study, out, terms=terms) as folder:
        started = background.start_export(study, usable_only=usable_only, viewers=terms)
        export = background.wait(started, progress)
        folder.require_free(artifact.path for artifact in stored.artifacts_of(export))
        drafts = folder.drafts.new_folder()
        for artifacts in stored.artifacts_by_clip(export):
            folder.add_clip([stored.fetch(artifact, folder.find, drafts) for artifact in artifacts])
        folder.add([stored.fetch(Artifact(**artifact), folder.find, drafts) for artifact in export.artifacts])
    return Summary(**export.summary | vars(folder.changes))


@contextmanager
def _updating(study: Study, out: Path, truth: bool = False, terms: Sequence[str] = ()) -> Iterator[Folder]:
    """What the block adds to the folder becomes its dataset. If it fails, only erased people's data goes."""
    refuse_unsafe_folder(out)
    owner = ledger.subgroup_owner(study, terms) if terms else ledger.owner_of(study, truth)
    others: dict[str | None, str] = {
        ledger.owner_of(study): "the crowd's dataset of this study",
        ledger.owner_of(study, truth=True): "the eye-tracking dataset of this study",
    }
    with open_folder(out, owner, others) as folder:
        try:
            folder.require_free(layout.DOCUMENTS)
            if not (truth or terms):
                held.remember_folder(study, out)
            yield folder
            if erased.holding_erased(study, folder.wanted.values(), truth):
                raise InputError("A participant was erased meanwhile. Export again.")
            folder.finish()
        except Exception as error:
            if not folder.drafts.root.exists():
                raise background.Discarded from None
            if not erased.remove_erased(study, folder, truth):
                raise
            notes = [
                f"What {out} held of erased participants was removed, so it is no longer a whole dataset."
            ]
            if spared := folder.changes.spared:
                notes.append(
                    f"These were changed by someone, so are left for you to remove: {', '.join(spared)}"
                )
            raise InputError(" ".join([str(error), *notes])) from error
