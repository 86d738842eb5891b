"""Getting each clip to its session, and going on without one that cannot be sent or played."""

import hashlib
import logging
from datetime import datetime

from django.core.cache import cache
from django.core.files.storage import default_storage
from django.db import transaction

from collector import assignment, plan, steps
from collector.errors import Refusal
from collector.locks import lock_study
from collector.models import Clip, PlaybackFailure, Session, Study
from collector.models.session import Step
from collector.standing import seen_clips

# A browser that fails on more clips than this has a fault of its own, or is picking its clips.
MOST_REPLACED = 2
# A whole file is taken out of use once this many people could not play it, if nobody ever could.
FAILURES_TO_CONDEMN = 3
# A browser's word makes the server read a whole file, but no more often than this.
_TRUSTED_SECONDS = 30

log = logging.getLogger(__name__)


def clip_to_send(session: Session, position: int, now: datetime) -> Clip:
    """The session's clip at this position. One that is out of use is replaced, and refused as gone."""
    step = _step_at(session, position)
    clip = _looked_for(step["clip"])
    if clip.withdrawn or clip.fault:
        _replace(session, position, clip, now)
        raise _gone()
    return clip


def probe_to_send(session: Session, now: datetime) -> Clip:
    """The clip that times the session's connection. If that is out of use, the check is passed over."""
    clip = _looked_for(_probe_id(session))
    try:
        if clip.withdrawn or clip.fault:
            with transaction.atomic():
                steps.pass_over(session, now)
            raise _gone()
        steps.start_stopwatch(session, now)
    except steps.Overtaken:
        raise _no_probe() from None
    return clip


def examine_probe(session: Session) -> None:
    """A browser could not download the connection check's clip."""
    _examine_file(Clip.objects.get(pk=_probe_id(session)))


def _probe_id(session: Session) -> int:
    if session.ended or session.stage != "connection":
        raise _no_probe()
    return session.plan[session.step]["probe"]


def _no_probe() -> Refusal:
    return Refusal("out_of_order", "The session is not at the connection check.")


def _looked_for(clip_id: int) -> Clip:
    """The clip, taken out of use if its file is not there."""
    clip = Clip.objects.only("study", "role", "file", "withdrawn", "fault").get(pk=clip_id)
    if not (clip.withdrawn or clip.fault or default_storage.exists(clip.file)):
        _take_out_of_use(clip, "Its file is missing.")
    return clip


def mark_sent(session: Session, position: int) -> None:
    """A track is taken only for a clip that has been sent."""
    if position in session.sent:
        return
    row, before = Session.objects.filter(pk=session.pk), session.sent
    session.sent = sorted({*before, position})
    if row.filter(sent=before).update(sent=session.sent):
        return
    # The browser is fetching two clips at once.
    with transaction.atomic():
        sent = row.select_for_update(no_key=True).values_list("sent", flat=True).first() or []
        session.sent = sorted({*sent, position})
        row.update(sent=session.sent)


def examine(session: Session, position: int, now: datetime, *, downloaded: bool) -> None:
    """A browser could not download this clip, or could not play what it `downloaded`.

    Its word alone harms no other session: the server looks at the file for itself.
    """
    clip = Clip.objects.get(pk=_step_at(session, position)["clip"])
    _examine_file(clip)
    if not (clip.fault or clip.withdrawn):
        if not downloaded:
            return  # the connection is to blame, and the browser goes on trying
        _record_failure(session, position, clip)
    _replace(session, position, clip, now)


def _examine_file(clip: Clip) -> None:
    if cache.get(f"whole:{clip.file}") is None:
        if fault := file_fault(clip):
            _take_out_of_use(clip, fault)
        else:
            cache.set(f"whole:{clip.file}", True, _TRUSTED_SECONDS)


def file_fault(clip: Clip) -> str:
    """What is wrong with the clip's stored file, or "" if it is the one that was imported."""
    try:
        with default_storage.open(clip.file) as file:
            checksum = hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return "Its file is missing."
    except PermissionError:
        return "The server may not read its file."
    return "" if checksum == clip.sha256 else "Its file is damaged."


def _gone() -> Refusal:
    return Refusal("clip_gone", "This clip is out of use, and the session goes on without it.")


def _step_at(session: Session, position: int) -> Step:
    for step in plan.fetchable(session):
        if step["position"] == position:
            return step
    if any(step["kind"] == plan.SKIPPED and step.get("position") == position for step in session.plan):
        raise _gone()
    raise Refusal("not_found", "A session gets its current clip and the next.")


def _record_failure(session: Session, position: int, clip: Clip) -> None:
    if position not in session.sent:
        raise Refusal("not_sent", "This clip was never sent, so it cannot have failed to play.")
    if session.playback_failures.exclude(clip=clip).count() >= MOST_REPLACED:
        raise Refusal("unplayable", "This browser has failed to play several clips whose files are whole.")
    PlaybackFailure.objects.get_or_create(session=session, clip=clip)
    people = clip.playback_failures.values("session__participant").distinct().count()
    if people >= FAILURES_TO_CONDEMN and not _was_ever_played(clip):
        _take_out_of_use(clip, f"{people} people could not play it, and nobody has watched it.")


def _was_ever_played(clip: Clip) -> bool:
    # Practice leaves no view. Generated clips all come from one encoder, and need no witness.
    return clip.generated or clip.role == Clip.Role.PRACTICE or clip.views.exists()


def _take_out_of_use(clip: Clip, fault: str) -> None:
    log.error("Clip %d is out of use: %s", clip.pk, fault)
    with transaction.atomic():
        lock_study(clip.study_id)
        Clip.objects.filter(pk=clip.pk).update(fault=fault)
        if clip.role != Clip.Role.MAIN:
            Study.objects.filter(pk=clip.study_id).update(short_of_clips=True)
    clip.fault = fault


@transaction.atomic
def _replace(session: Session, position: int, clip: Clip, now: datetime) -> None:
    """Skip the clip's steps, and add another clip of its role at the session's end."""
    lock_study(session.study_id)
    if not Session.objects.filter(pk=session.pk, state=Session.State.OPEN).select_for_update(no_key=True):
        return
    session.refresh_from_db()
    if position not in [step["position"] for step in plan.fetchable(session)]:
        return  # another request was quicker
    kept = [_skipped(step) if step.get("clip") == clip.pk else step for step in session.plan]
    assignment.replan(session, kept + (_stand_in(session, clip) if position else []))
    if session.plan[session.step]["kind"] == plan.SKIPPED:
        steps.pass_over(session, now)


def _skipped(step: Step) -> Step:
    return {name: step[name] for name in ("clip", "position") if name in step} | {"kind": plan.SKIPPED}


def _stand_in(session: Session, clip: Clip) -> list[Step]:
    """The steps of another clip. A main clip that has no stand-in just leaves the session shorter."""
    planned = [step for step in session.plan if "position" in step]
    known = seen_clips(session.participant_id) | {step["clip"] for step in planned}
    role = Clip.Role.VERIFICATION if clip.role == Clip.Role.VERIFICATION else Clip.Role.MAIN
    for other in assignment.neediest(session.study, role, 1, known):
        # A new position, since the browser may hold the old clip under the old one.
        return plan.clip_steps(session.study, max(step["position"] for step in planned) + 1, other)
    if role == Clip.Role.VERIFICATION and not session.is_preview:
        raise Refusal("preparing", "A verification clip is being generated. Try again shortly.")
    return []
