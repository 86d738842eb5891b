"""A simulated study. Its clips are tiny and short, so that the cost of their number is what shows.

It is not marked as simulated, because Prolific's pages and the assessor's real path refuse such a study.
It is named so instead, and lives only in the benchmark's temporary folder.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from benchmarks.common import scratch
from collector import tracks
from collector.models import Clip, Consent, Reference, Study
from processing.core.fixations import Track
from processing.importing.videos.builtin import add_builtin_clips
from processing.pay.decisions import decide_pay
from processing.quality.decisions import decide_use
from processing.simulation import crowd, eyes
from processing.video.format import ClipFormat
from processing.video.synthetic import Scene, render
from salitrace.constants import FPS
from salitrace.support.parallel import cores, parallel_map
from salitrace.support.write import csv_lines
from tests.support import factories
from tests.support.prolific.platform import Platform, new_id

NAME = "simulated"
WIDTH, HEIGHT, SECONDS, TRIM_MS = 96, 54, 3, 2000
# One clip has a real study's length. The pages of a single clip, and the library's calls, take that one.
LONG_CLIP, LONG_SECONDS = "long", 18
PER_SESSION, CHECKS = 20, 3
# One clip in so many has eye tracking, but enough of them that the truth's own dataset has a test clip.
CLIPS_PER_TRUTH, LEAST_WITH_TRUTH = 20, 4
# One person in so many cheats; and for so many who finish, one is screened out and one gives up.
CHEATING, NOT_FINISHING = 6, 10
DECIDED = 35  # a reviewer decides on one session in so many
_NO_CODE = "NOCODE"  # what Prolific lists for someone who hands in without one

Shown = tuple[int, int]  # a clip's id and its seconds


def _with_truth(clips: int) -> int:
    return max(clips // CLIPS_PER_TRUTH, LEAST_WITH_TRUTH)


def in_words(clips: int, sessions: int) -> str:
    return (
        f"{clips:,} clips of {SECONDS} s at {WIDTH}x{HEIGHT}, trimmed by {TRIM_MS} ms, of which one lasts "
        f"{LONG_SECONDS} s.\n{sessions:,} finished sessions of {PER_SESSION + CHECKS} views, and "
        f"{2 * (sessions // NOT_FINISHING):,} unfinished, each with a submission on the Prolific stand-in.\n"
        f"{eyes.OBSERVERS} observers' gaze on {_with_truth(clips)} clips. All data is simulated."
    )


def videos(count: int, first_seed: int, seconds: int = SECONDS) -> list[Path]:
    folder = scratch()
    paths = [folder / f"scene{seed}.mp4" for seed in range(first_seed, first_seed + count)]
    for seed, path in enumerate(paths, first_seed):
        render(Scene(seed, seconds), path, ClipFormat(long_side=WIDTH, trim_ms=TRIM_MS))
    return paths


def _shown(clip: Clip) -> Shown:
    return clip.pk, clip.frames // FPS


@cache
def _target(clip_id: int, seconds: int) -> Track:
    times = np.arange(0, seconds * 1000 + 1001, 50)
    return np.column_stack([times, 0.5 + crowd.wander(times, np.random.default_rng(clip_id), 0.12, 900)])


@transaction.atomic
def study_with_clips(count: int) -> Study:
    study = factories.make_study(
        name=NAME,
        lab="A simulated lab",
        contact="nobody@example.org",
        long_side=WIDTH,
        max_seconds=SECONDS,
        trim_ms=TRIM_MS,
        views_per_clip=200,
        ask_gender=True,
        ask_rating=True,
    )

    def add(name: str, video: Path, seconds: int, **fields: Any) -> Clip:
        size = {"width": WIDTH, "height": HEIGHT, "frames": seconds * FPS}
        return factories.make_clip(study, name, video=video, licence="CC0", **size, **fields)

    (short,), (long,) = videos(1, 0), videos(1, 0, LONG_SECONDS)
    add(LONG_CLIP, long, LONG_SECONDS)
    for number in range(1, count):
        add(f"clip{number}", short, SECONDS)
    for number in range(CHECKS):
        clip = add(f"check{number}", short, SECONDS, role=Clip.Role.VERIFICATION)
        path = tracks.encode(_target(*_shown(clip)))
        Reference.objects.create(clip=clip, observer="simulated", generated=True, track=path)
    add_builtin_clips(study)
    return study


def _watch(order: tuple[int, list[Shown]]) -> list[Track]:
    number, shown = order
    cheats = list(crowd.CHEATERS.values())
    behaviour = crowd.throughout(crowd.honest)
    if number % CHEATING == 0:
        behaviour = cheats[number // CHEATING % len(cheats)]
    return behaviour([_target(*clip) for clip in shown], np.random.default_rng(number))


@transaction.atomic
def add_crowd(study: Study, count: int, platform: Platform) -> None:
    """The sessions, and their submissions to the study that is published on the stand-in."""
    (remote,) = platform.studies
    platform.change(remote, {"total_available_places": 2 * count})
    # The stand-in counts all places for each one that is taken, so one submission is the model of the rest.
    model = platform.submissions.pop(platform.take_place(remote)["id"])
    consent = Consent.of(study)
    consent.save()

    def add(views: dict[Clip, Track], code: str = "", **fields: Any) -> None:
        submission = model | {"id": new_id(), "participant": new_id(), "bonus_payments": []}
        platform.submissions[submission["id"]] = submission
        if code:
            platform.hand_in(submission, code)
        else:
            submission["status"] = "RETURNED"
        fields |= {"prolific": True, "platform_study": remote, "submission_id": submission["id"]}
        fields |= {"consent": consent, "code": "" if code == _NO_CODE else code}
        factories.make_session(study, views, submission["participant"], **fields)

    clips, rng = study.clips.in_bulk(), np.random.default_rng(0)
    main = [_shown(clip) for clip in clips.values() if clip.role == Clip.Role.MAIN]
    checks = [_shown(clip) for clip in clips.values() if clip.name.startswith("check")]

    def draw() -> list[Shown]:
        drawn = [main[index] for index in rng.choice(len(main), PER_SESSION, replace=False)] + checks
        return [drawn[index] for index in rng.permutation(len(drawn))]

    orders = ((number, draw()) for number in range(count))
    for (_, shown), watched in parallel_map(_watch, orders, cores()):
        add({clips[pk]: track for (pk, _), track in zip(shown, watched, strict=True)}, study.completion_code)
    for number in range(count // NOT_FINISHING):
        add({}, study.screenout_code, state="screened_out", stage="sound")
        # Every second one hands in all the same, and is to be asked for a return.
        add({}, _NO_CODE if number % 2 else "", state="abandoned", stage="reaction")


def decide(study: Study, by: User) -> None:
    """As a reviewer would, on a few sessions: exclude them and withhold their pay."""
    ids = list(study.sessions.filter(state="finished").order_by("pk").values_list("pk", flat=True))
    chosen, why = ids[1::DECIDED], "A simulated decision."
    decide_use(study, chosen, False, by=by, why=why)
    decide_pay(study, chosen, False, by=by, why=why)


def _table(name: str, rows: Iterator[tuple]) -> Path:
    path = scratch() / name
    path.write_text("".join(csv_lines(rows)))
    return path


def gaze_table(study: Study) -> Path:
    def rows() -> Iterator[tuple]:
        yield "participant", "video", "t_ms", "x", "y"
        clips = study.clips.in_dataset().order_by("pk")
        for clip in clips[: _with_truth(clips.count())]:
            rng = np.random.default_rng(clip.pk)
            for number in range(eyes.OBSERVERS):
                track = eyes.observer([_target(*_shown(clip))], clip.duration_ms, rng)
                for sample in (track * (1, WIDTH, HEIGHT)).round(2).tolist():
                    yield f"simulated-eye-{number}", clip.name, *sample

    return _table("gaze.csv", rows())


def attribute_table(study: Study) -> Path:
    """Like Prolific's demographic export."""

    def rows() -> Iterator[tuple]:
        yield "Participant id", "Age", "Sex", "Country of residence", "Language", "Student status"
        for number, worker in enumerate(study.participants.values_list("worker_id", flat=True)):
            sex, student = ("Female", "Male")[number % 2], ("Yes", "No", "No")[number % 3]
            yield worker, 18 + number % 53, sex, f"Country {number % 31}", f"Language {number % 7}", student

    return _table("attributes.csv", rows())


def submission_table(study: Study) -> Path:
    def rows() -> Iterator[tuple]:
        yield "Submission id", "Participant id", "Completion code", "Submission status"
        yield from study.prolific_submissions.values_list("submission_id", "participant_id", "code", "status")

    return _table("submissions.csv", rows())
