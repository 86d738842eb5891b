"""The commands that end by themselves."""

import os
import shutil
from functools import partial
from pathlib import Path
from unittest.mock import patch

from django.db import transaction

from benchmarks.common import scratch
from benchmarks.features import population
from benchmarks.features.measuring import run_command
from benchmarks.features.table import Table
from collector.models import Study
from tests.support import factories

SUBGROUP = "sex=Female"


def _on(table: Table, study: Study, name: str, *arguments: object) -> None:
    """The first word of the row's name is the command."""
    run_command(table, name, name.split()[0].rstrip(","), *arguments, "--study", study)


def judge(table: Table, study: Study) -> None:
    run = partial(_on, table, study)
    run("import_tracks --reference", population.gaze_table(study), "--reference")
    run("import_attributes", population.attribute_table(study))
    run("filter_participants", "--report", scratch() / "report.csv")
    run("filter_participants, again")


def validate(table: Table, study: Study) -> None:
    run = partial(_on, table, study)
    run("compare_truth", "--out", scratch())
    run("compare_truth --viewers", "--viewers", SUBGROUP)


def export(table: Table, study: Study, dataset: Path) -> None:
    run = partial(_on, table, study)
    run("export_dataset", "--usable-only", "--out", dataset)
    run("export_dataset, again", "--usable-only", "--out", dataset)
    run("export_dataset --reference", "--reference", "--out", scratch())
    run("export_viewers", "--out", scratch())
    run("status")


def release(table: Table, study: Study, out: Path) -> None:
    run = partial(_on, table, study)
    run("release_dataset", "1", "--usable-only", "--out", out)
    run("release_dataset, again", "1", "--out", scratch())
    challenge = ("--challenge", "--tracks", "--usable-only")
    run("release_dataset --challenge --tracks", "2", *challenge, "--out", scratch())


def use_dataset(table: Table, dataset: Path) -> None:
    run, folder, source = partial(run_command, table), scratch(), ("--dataset", dataset)
    scores = folder / "a.json"
    run("evaluate", "evaluate", dataset / "SampleSubmission", *source, "--no-cache", "--json", scores)
    run("overlay, one clip", "overlay", population.LONG_CLIP, *source, "--out", folder / "overlays")
    part = ("--part", "public_test")
    run("export_frames, one part", "export_frames", *source, *part, "--out", folder / "frames")
    run("leaderboard", "leaderboard", scores, shutil.copy(scores, folder / "b.json"))
    shutil.rmtree(folder)


def look_after(table: Table) -> None:
    run, folder = partial(run_command, table), scratch()
    run("migrate, with nothing to do", "migrate")
    run("backup", "backup", folder / "backup")
    with patch.dict(os.environ, SALITRACE_DATA=str(folder / "restored")):
        run("restore", "restore", folder / "backup")
    shutil.rmtree(folder)


def move_tracks(table: Table, study: Study) -> None:
    folder = scratch()
    _on(table, study, "export_tracks --reference", "--reference", "--out", folder / "truth.csv")
    _on(table, study, "export_tracks", "--out", folder / "tracks.csv")
    with transaction.atomic():
        twin = factories.make_study(name="twin")
        for clip in study.clips.values("name", "role", "width", "height", "frames"):
            factories.make_clip(twin, **clip)
    _on(table, twin, "import_tracks", folder / "tracks.csv")
    shutil.rmtree(folder)


def change(table: Table, study: Study) -> None:
    """These come last, since they put the exports out of date, and an erasure deletes them."""
    run = partial(_on, table, study)
    run_command(table, "version, which is only the start-up", "version")
    run_command(table, "create_study", "create_study", "another")
    run_command(table, "create_study --from", "create_study", "copy", "--from", study)
    run("configure_study", "--state", "open")
    run("import_videos, 10 files", *population.videos(10, 1))
    run("erase_participant", study.participants.earliest("pk").worker_id, "--unpaid")
    Study.objects.filter(pk=study.pk).update(simulated=True)  # or it would refuse a simulated crowd
    run("simulate, 10 sessions", "--sessions", 10)
    run_command(table, "demo, which has clips of its own", "demo", "--no-serve")
