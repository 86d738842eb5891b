"""Making a release's files, and freezing it. Until the last step it can fail and leave nothing behind."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils import timezone

from collector.codes import new_key
from collector.locks import lock_study
from processing.export import layout
from processing.export.artifacts import Artifact
from processing.export.description import Description, describe
from processing.export.finalize import sample_submission
from processing.export.plan import Plan, load_recipe, make_plan
from processing.export.releases import challenge, documents, keeping
from processing.export.releases.checks import require_releasable, truth_given_away
from processing.export.releases.packing import Zips
from processing.export.releases.reuse import Exported
from processing.export.releases.viewers import TrackWriter
from processing.export.render import Task, render_clip
from processing.models import Release
from processing.quality.validation import stored as validations
from processing.quality.validation import wording
from processing.storage import store
from salitrace.errors import InputError
from salitrace.support.files import sha256
from salitrace.support.parallel import ordered_map
from salitrace.support.reporting import Progress, no_progress


class Interrupted(InputError):
    def __init__(self) -> None:
        super().__init__("Someone was erased, or another release was begun, meanwhile. Release again.")


def freeze_here(release: Release, jobs: int, progress: Progress) -> None:
    """For a command. If it fails, the version is free again."""
    try:
        drafts = keeping.drafts_folder(release)
        drafts.mkdir(parents=True)
        _freeze(release, drafts, jobs, progress)
    except OSError:
        _require_wanted(release)  # if it is not, its drafts were deleted from under it
        raise
    finally:
        Release.objects.unfinished().filter(pk=release.pk).delete()
        keeping.sweep_releases(release.study_id)


def freeze_release(release_id: int) -> None:
    """The job. A refusal is the page's to show, and no failure of the site."""
    unfinished, key = Release.objects.unfinished().filter(pk=release_id), new_key()
    unfinished.update(key=key, error="")  # so that an earlier attempt which is still alive cannot mix in
    if not (release := unfinished.filter(key=key).first()):
        return
    try:
        with tempfile.TemporaryDirectory() as drafts:
            _freeze(release, Path(drafts), jobs=1, progress=no_progress)
    except InputError as error:
        unfinished.filter(key=key).update(error=str(error))
    finally:
        keeping.sweep_releases(release.study_id)


def _freeze(release: Release, drafts: Path, jobs: int, progress: Progress) -> None:
    plan = make_plan(release.study, usable_only=release.usable_only, jobs=jobs)
    require_releasable(release, plan)
    validation = validations.latest_result(release.study)
    release.frozen_at, folder = timezone.now(), drafts / "release"
    folder.mkdir()
    description, artifacts = _write_zips(release, plan, folder, drafts, jobs, progress)
    if validation and validation.main:
        description.manifest["validation"] = wording.summary(validation)
    description.manifest["unpacked_sha256"] = {artifact.path: artifact.sha256 for artifact in artifacts}
    if release.challenge:
        challenge.divide(release, description, folder)
    else:
        documents.write_documents(release, description, folder)
        documents.seal(release, description, folder)
    release.files = _store(release, folder)
    release.parts = {
        clip.name: clip.part for clip in plan.clips if clip.name not in description.summary.left_out
    }
    release.people = sorted({person for artifact in artifacts for person in artifact.participants})
    release.report = _report(release, description)
    release.warnings = description.summary.warnings + truth_given_away(release)
    with transaction.atomic():
        lock_study(release.study_id)
        _require_wanted(release)
        release.save()


def _write_zips(
    release: Release, plan: Plan, folder: Path, drafts: Path, jobs: int, progress: Progress
) -> tuple[Description, list[Artifact]]:
    """Each clip is packed as soon as it is ready, so loose files never pile up."""
    study, exported = release.study, Exported(release.study)
    clips = {clip.name: clip for clip in sorted(plan.clips, key=lambda clip: clip.name)}
    tasks = (
        Task(
            load_recipe(study, clip, plan.settings),
            exported.finder(layout.clip_paths(clip.name, clip.part)),
            Path(tempfile.mkdtemp(dir=drafts)),
        )
        for clip in clips.values()
    )
    tracks = TrackWriter(study, plan.settings["trim_ms"]) if release.tracks else None
    entries = []
    with Zips(folder) as zips:
        for task, entry in ordered_map(render_clip, tasks, min(jobs, len(clips))):
            _require_wanted(release)
            for artifact in entry.artifacts:
                zips.add_artifact(artifact)
            shutil.rmtree(task.drafts)
            if tracks and entry.artifacts:
                entry = replace(entry, info=entry.info | {"tracks": tracks.add(zips, clips[entry.name])})
            entries.append(entry)
            progress(len(entries), len(clips))
        description = describe(study, plan, entries)
        samples = sample_submission(entries, description, exported.find, drafts)
        for artifact in samples:
            zips.add_artifact(artifact)
    artifacts = samples + [artifact for entry in entries for artifact in entry.artifacts]
    return description, artifacts


def _store(release: Release, folder: Path) -> dict[str, dict[str, Any]]:
    files = {}
    for file in sorted(path for path in folder.rglob("*") if path.is_file()):
        _require_wanted(release)
        path = file.relative_to(folder).as_posix()
        files[path] = {"size": file.stat().st_size, "sha256": sha256(file)}
        store(file, keeping.stored_name(release, path))
        file.unlink()
    return files


def _require_wanted(release: Release) -> None:
    if not Release.objects.filter(pk=release.pk, key=release.key).exists():
        raise Interrupted


def _report(release: Release, description: Description) -> list[str]:
    remarks = replace(description.summary, warnings=[]).lines()
    remarks += [f"The annotations are under {release.get_licence_display()}."]
    if release.tracks:
        tracks = sum(clip["tracks"] for clip in description.info.values())
        remarks.append(f"It holds the tracks of {tracks:,} of the {description.summary.views:,} views.")
    if "validation" not in description.manifest:
        remarks.append("Its card quotes no validation, since the study has no current one against gaze.")
    return remarks
