"""A session's plan: its steps in order, each a small dict with a `kind`.

It holds only the screening until that is passed. Then clips are reserved and the rest is added, with all
that an upload needs to be checked, so that an upload reads no other row.
"""

from random import Random
from typing import Any

from collector import assignment, questionnaire
from collector.models import Session, Study
from collector.models.session import Step
from collector.screening import connection, reaction, sound
from salitrace.constants import FPS

# The longest shift that a study can set later, so that no frame is ever left without data.
HOLD_MS = 1000
SHOWN = ("practice", "clip")
# What is left of a step whose clip was replaced. It keeps its index, so no result lands on another step.
SKIPPED = "skipped"
_SECONDS = {"device": 10, "connection": 5, "sound": 15, "sound_halfway": 15, "reaction": 15, "rating": 4}
_SECONDS_BETWEEN_CLIPS = 3


def screening(study: Study, *, online: bool = True) -> list[Step]:
    """The checks. A simulated assessor is not `online`: it has no connection to check."""
    # Those that may be tried again come first, so that they give no further tries at the others.
    equipment = [{"kind": "device"}, *(connection.steps(study) if online else [])]
    kinds = ["sound"] * study.checks_sound + ["reaction"] * reaction.PASSES * study.reaction_test
    return equipment + questionnaire.steps(study) + [{"kind": kind} for kind in kinds]


def _shown(kind: str, position: int, clip: assignment.ClipFacts) -> Step:
    return {"kind": kind, "position": position, "clip": clip["id"]} | {
        key: clip[key] for key in ("frames", "width", "height")
    }


def clip_steps(study: Study, position: int, clip: assignment.ClipFacts) -> list[Step]:
    """Showing a clip, and what is asked after it."""
    steps = [_shown("clip", position, clip)]
    if clip.get("question"):
        steps.append({"kind": "question", "clip": clip["id"]})
    if study.ask_rating:
        steps.append({"kind": "rating", "clip": clip["id"]})
    return steps


def fetchable(session: Session) -> list[Step]:
    """The steps whose clips the browser may download: the nearest two."""
    return [step for step in session.plan[session.step :] if step["kind"] in SHOWN][:2]


def watching(session: Session, seen: set[int]) -> list[Step]:
    """Reserve clips and return the steps that show them, or none if the study is full."""
    study = session.study
    choice = assignment.choose(study, seen, lock=True)
    steps = [_shown("practice", 0, clip) for clip in choice.practice]
    clips = assignment.reserve(choice, Random(session.seed), hold=not session.is_preview)
    for position, clip in enumerate(clips, 1):
        steps += clip_steps(study, position, clip)
        if study.checks_sound and position == len(clips) // 2:
            steps.append({"kind": "sound_halfway"})
    return steps if clips else []


def duration_ms(step: Step) -> float:
    return step["frames"] * 1000 / FPS


def seconds(steps: list[Step]) -> int:
    """About how long these steps take. Clips' questions count for nothing, or it would give them away."""
    overhead = HOLD_MS / 1000 + _SECONDS_BETWEEN_CLIPS
    watching = sum(step["frames"] / FPS + overhead for step in steps if "frames" in step)
    asking = sum(len(step.get("questions", ())) for step in steps) * questionnaire.SECONDS_A_QUESTION
    return round(watching + asking + sum(_SECONDS.get(step.get("kind", ""), 0) for step in steps))


def typical_seconds(study: Study, clips: int, frames: float) -> int:
    """About how long a whole session takes, if the study has this many clips of this mean length."""
    count = min(study.main_clips, clips) + study.verification_clips
    each: list[Step] = [{"frames": frames}, *[{"kind": "rating"}] * study.ask_rating]
    return seconds(screening(study, online=False) + each * count) + 60  # to read the consent, and to practise


def describe(session: Session) -> dict[str, Any]:
    """The current step, as far as the browser may know it."""
    step = session.plan[session.step]
    kind = step["kind"]
    public: dict[str, Any] = {"index": session.step, "kind": kind}
    if kind in SHOWN:
        public |= {key: step[key] for key in ("position", "frames", "width", "height")}
        public["hold_ms"] = HOLD_MS
        public["next"] = next((later["position"] for later in fetchable(session)[1:]), None)
    elif kind == "question":
        asked = session.views.filter(clip=step["clip"]).values_list("asked", flat=True).first()
        public |= asked or {"question": "", "choices": []}
    elif kind == questionnaire.KIND:
        public["questions"] = step["questions"]
    elif kind == "reaction":
        waypoints = reaction.path(session.seed, session.step).tolist()
        passed = [share > reaction.PASS_SHARE for share in session.checks.get(kind, [])]
        public |= {"path": waypoints, "side": reaction.SIDE, "passed": passed, "attempts": reaction.ATTEMPTS}
        public["reloaded"] = len(passed) in session.checks.get(reaction.RELOADED, [])
    elif kind == "connection":
        public |= {"seconds": connection.SECONDS, "passed": session.checks.get(kind, [])}
    elif kind.startswith("sound"):
        public |= {"passed": session.checks.get(kind, []), "attempts": sound.ATTEMPTS, "most": sound.MOST + 1}
    return public
