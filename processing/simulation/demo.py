"""The sample study."""

from pathlib import Path

from collector.models import Clip, Study
from processing.core.fixations import Track
from processing.export.releases import asking, keeping
from processing.export.releases.freezing import freeze_here
from processing.importing.videos.builtin import add_builtin_clips, add_scenes
from processing.importing.videos.importing import import_videos
from processing.models import Release
from processing.simulation import in_process
from processing.simulation.assessor import Knowledge
from processing.simulation.targets import knowledge
from processing.video.synthetic import sample_scenes
from salitrace.errors import InputError
from salitrace.support.reporting import Progress

CLIPS = 8
# Smaller than a real study in every way, so that it is ready in about a minute.
SETTINGS = {
    "title": "Salitrace demo",
    "state": Study.State.OPEN,
    "simulated": True,
    "long_side": 1280,
    "allow_upscale": True,
    "max_seconds": 10,
    "main_clips": 6,
    "verification_clips": 2,
    "views_per_clip": 40,
}


def sample_study() -> Study:
    study, _ = Study.objects.get_or_create(name="demo", defaults=SETTINGS)
    if study.title != SETTINGS["title"]:
        raise InputError("A study of yours is named demo. Set SALITRACE_DATA to another folder for the demo.")
    return study


def supply(study: Study, videos: Path | None, jobs: int, progress: Progress) -> tuple[list[str], Knowledge]:
    """Add the clips. Returns what to tell the user of them, and what simulated viewers know of them."""
    notes, paths = list[str](), {}
    if videos:
        summary = import_videos(
            study, [videos], role=Clip.Role.MAIN, sample=CLIPS, jobs=jobs, progress=progress
        )
        notes = list(summary.lines())
        if not summary.clips:
            raise InputError(" ".join([f"No video in {videos} could be used.", *notes[:5]]))
    else:
        scenes = sample_scenes(CLIPS)
        clips = add_scenes(study, scenes, jobs=jobs, progress=progress)
        paths = {clip.pk: scene.paths() for clip, scene in zip(clips, scenes, strict=True)}
    add_builtin_clips(study, jobs=jobs)

    def know(clip_id: int) -> tuple[list[Track], int]:
        return (paths[clip_id], 0) if clip_id in paths else knowledge(clip_id)

    return notes, know


def fill(study: Study, know: Knowledge, progress: Progress) -> None:
    people = in_process.assessors(study, seed=0, cheaters=0.15, dropouts=0.12, know=know)
    in_process.simulate(study, people, None, progress)


def release(study: Study, jobs: int, progress: Progress) -> Release:
    """The latest one that the site can hand out, or else a new one for a challenge."""
    latest = study.releases.frozen().first()
    if latest and not keeping.why_unavailable(latest):
        return latest
    credit = {"title": SETTINGS["title"], "authors": ["Salitrace"]}
    new = asking.begin(study, asking.suggestions(study) | credit | {"challenge": True, "usable_only": True})
    freeze_here(new, jobs, progress)
    return new
