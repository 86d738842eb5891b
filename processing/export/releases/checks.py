"""What an export may hold and a release may not."""

from itertools import combinations

from collector.models import Clip, Study, View
from processing.export.plan import Plan
from processing.models import Release
from salitrace.errors import InputError
from salitrace.support.names import listed
from salitrace.support.reporting import counted


def require_releasable(release: Release, plan: Plan) -> None:
    """Names all that is in the way at once."""
    study = release.study
    faults = [_pending(study, plan), _unlicensed(plan)]
    if release.challenge:
        faults += [_no_test_clips(plan), _truth_in_training(study, plan)]
    if release.tracks:
        faults.append(_no_consent(study))
    if any(faults):
        raise InputError(" ".join(["Nothing was released.", *filter(None, faults)]))


def _pending(study: Study, plan: Plan) -> str:
    # Not by worker id: a job's error is shown to people who may not see those.
    rows = study.sessions.order_by("pk").values_list("pk", "participant__pseudonym")
    names = [f"session {pk} ({pseudonym})" for pk, pseudonym in rows if pk in plan.pending_sessions]
    if not names:
        return ""
    return (
        f"{counted(len(names), 'pending session')} would be in it: {listed(names)}. "
        "Decide on them under Review, or leave out pending sessions (--usable-only)."
    )


def _unlicensed(plan: Plan) -> str:
    names = sorted(clip.name for clip in plan.clips if not clip.info["licence"].strip())
    if not names:
        return ""
    return (
        f"No licence is recorded for {counted(len(names), 'clip')}: {listed(names)}. "
        "Enter it under Clips, or withdraw them."
    )


def _no_test_clips(plan: Plan) -> str:
    empty = sorted({"public_test", "private_test"} - {clip.part for clip in plan.clips})
    return f"A challenge needs clips in {' and '.join(empty)}, and the split has none." if empty else ""


def _truth_in_training(study: Study, plan: Plan) -> str:
    """Where a training clip and a test clip show the same frames, the training truth is test truth."""
    clips = {clip.name: clip for clip in study.clips.all()}
    parts = {clip.name: clip.part for clip in plan.clips}
    pairs = [
        f"{first} and {second}"
        for leak in plan.facts["leaks"]
        for first, second in combinations(sorted(leak.keys() & parts.keys()), 2)
        if (parts[first] == "train") != (parts[second] == "train") and _overlap(clips[first], clips[second])
    ]
    if not pairs:
        return ""
    return (
        f"The training truth would give away test truth, since these show the same frames: {listed(pairs)}. "
        "Withdraw one of each pair, or give both one part in a split column."
    )


def truth_given_away(release: Release) -> list[str]:
    """By earlier versions. These are warnings, since only the researcher knows what was published."""
    if not release.challenge:
        return []
    earlier, warnings = release.study.releases.frozen(), []
    if whole := earlier.filter(challenge=False).first():
        warnings.append(
            f"{whole} holds test truth openly. If you have published it, entrants have that truth."
        )
    trained = {
        name for parts in earlier.values_list("parts", flat=True) for name in parts if parts[name] == "train"
    }
    clips = list(release.study.clips.all())
    training = [clip for clip in clips if clip.name in trained]
    tests = [clip for clip in clips if release.parts.get(clip.name, "train") != "train"]
    if exposed := sorted(test.name for test in tests if any(_overlap(test, clip) for clip in training)):
        warnings.append(
            f"An earlier version's training clips show frames of these test clips: {listed(exposed)}. "
            "If you have published it, entrants have that truth."
        )
    return warnings


def _overlap(first: Clip, second: Clip) -> bool:
    if not first.source_sha256 or first.source_sha256 != second.source_sha256:
        return False
    latest_start = max(clip.cut_start_ms for clip in (first, second))
    return latest_start < min(round(clip.cut_start_ms + clip.duration_ms) for clip in (first, second))


def _no_consent(study: Study) -> str:
    if View.objects.filter(clip__study=study, counts=True, session__consent__covers_tracks=True).exists():
        return ""
    return (
        "No viewer agreed to a consent text that covers publishing their own track. Release without tracks."
    )
