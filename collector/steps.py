"""Taking a session one step further. The server judges each step, and repeating one changes nothing."""

from datetime import datetime
from typing import Any

import numpy as np
from django.db import transaction
from numpy.typing import NDArray

from collector import assignment, plan, questionnaire, tracks
from collector.codes import new_code
from collector.errors import Refusal
from collector.models import Clip, Session, Study, View
from collector.models.study import CONDITIONS
from collector.screening import connection, device, reaction, sound
from collector.standing import require_apart, seen_clips, standing

Changes = dict[str, Any]
# A browser's clock may run a little fast, and a track may miss its first and last moments.
_SLACK_MS = 100
_OVERRUN_MS = 5000
MAX_SAMPLES_A_SECOND = 250
# Reading all of its settings takes twice as long. Any other is read when it is first used.
_STUDY_FOR_PLANS = Study.objects.only(*CONDITIONS, "simulated")


class Overtaken(Exception):
    """Another request changed the session first."""


def submit(session: Session, body: dict[str, Any], now: datetime) -> None:
    """Record the result of the current step, and move `session` on. `body` has been validated."""
    with transaction.atomic():
        changes = _JUDGES[session.plan[session.step]["kind"]](session, body, now)
        if "state" not in changes:
            changes |= _advance(session, changes.get("plan", session.plan), now)
        _apply(session, changes | {"active_at": now})


def pass_over(session: Session, now: datetime) -> None:
    """Move on from a current step that has been skipped."""
    _apply(session, _advance(session, session.plan, now) | {"active_at": now})


def _apply(session: Session, changes: Changes) -> None:
    """Of several racing requests, only the first finds the session as it read it."""
    unchanged = Session.objects.filter(
        pk=session.pk, state=Session.State.OPEN, step=session.step, plan_version=session.plan_version
    )
    if not unchanged.update(**changes):
        raise Overtaken
    for name, value in changes.items():
        setattr(session, name, value)


def _advance(session: Session, steps: list[dict[str, Any]], now: datetime) -> Changes:
    for index in range(session.step + 1, len(steps)):
        if steps[index]["kind"] != plan.SKIPPED:
            return {"step": index, "stage": steps[index]["kind"]}
    if session.clip_count or session.plan_version:
        return {"step": len(steps)} | _finish(session, now)
    return _give_clips(session, steps, now)


def _give_clips(session: Session, steps: list[dict[str, Any]], now: datetime) -> Changes:
    """The screening is passed."""
    session.study = _STUDY_FOR_PLANS.get(pk=session.study_id)
    require_apart(session)
    seen = seen_clips(session.participant_id)
    watching = plan.watching(session, seen)
    if not watching and assignment.expire(session.study, now):
        watching = plan.watching(session, seen)
    if not watching:
        return _screen_out(session, "full", now)
    count = sum(step["kind"] == "clip" for step in watching)
    return {"plan": steps + watching, "clip_count": count} | _advance(session, steps + watching, now)


def _finish(session: Session, now: datetime) -> Changes:
    changes = {"state": Session.State.FINISHED, "stage": "done", "finished_at": now}
    if session.is_preview:
        Study.objects.filter(pk=session.study_id).update(previewed=True)
        return changes
    study = session.study
    earlier = standing(study, session.participant_id, now, session).require().finished
    # The places that the plan held are now held by the views.
    session.views.update(counts=True)
    shared = session.prolific or study.fixed_code
    return changes | {
        "number": earlier + 1,
        "allowance": max(session.allowance, study.sessions_per_worker),
        "code": study.completion_code if shared else new_code(),
        "shared_code": shared,
    }


def _screen_out(session: Session, stage: str, now: datetime) -> Changes:
    return {
        "state": Session.State.SCREENED_OUT,
        "step": session.step + 1,
        "stage": stage,
        "finished_at": now,
        "code": "" if session.is_preview else session.study.screenout_code,
        "shared_code": True,
    }


def _device(session: Session, body: dict[str, Any], now: datetime) -> Changes:
    fault = device.fault(body["screen"], mouse=body["mouse"], supported=body["supported"])
    return {"device": body["screen"] | {"fault": fault}} | (
        _screen_out(session, "device", now) if fault else {}
    )


def _attempted(session: Session, result: float, *, again: bool) -> Changes:
    step = session.plan[session.step]
    changes: Changes = {"checks": session.checks | {step["kind"]: [*_results(session), result]}}
    if again:
        fresh = {name: value for name, value in step.items() if name != "sent_at"}
        changes["plan"] = [*session.plan[: session.step + 1], fresh, *session.plan[session.step + 1 :]]
    return changes


def _results(session: Session) -> list[float]:
    return session.checks.get(session.plan[session.step]["kind"], [])


def start_stopwatch(session: Session, now: datetime) -> None:
    """The connection check's clip is being sent. After a reload it is sent again, and timed anew."""
    steps = list(session.plan)
    steps[session.step] = steps[session.step] | {"sent_at": now.timestamp()}
    _apply(session, {"plan": steps})


def _connection(session: Session, body: dict[str, Any], now: datetime) -> Changes:
    step = session.plan[session.step]
    if "sent_at" not in step:
        raise Refusal("not_sent", "Nothing was sent, so the connection cannot have been timed.")
    fast = connection.is_fast_enough(step, body["received"], now.timestamp() - step["sent_at"])
    last = len(_results(session)) + 1 >= connection.ATTEMPTS
    changes = _attempted(session, fast, again=not fast and not last)
    if not fast and last:
        changes |= _screen_out(session, "connection", now)
    return changes


def _sound(session: Session, body: dict[str, Any], now: datetime) -> Changes:
    heard = body["count"] == sound.tone_count(session.seed, session.step)
    last = len(_results(session)) + 1 >= sound.ATTEMPTS
    changes = _attempted(session, heard, again=not heard and not last)
    # Halfway, the work done so far is owed its pay: the session goes on, and its verdict weighs the failure.
    if not heard and last and not session.clip_count:
        changes |= _screen_out(session, "sound", now)
    return changes


def _reaction(session: Session, body: dict[str, Any], now: datetime) -> Changes:
    if body["reloaded"]:
        share = 0.0
    else:
        _check_timing(session, body["track"], reaction.LAP_MS, now)
        share = reaction.share_inside(body["track"], reaction.path(session.seed, session.step))
    shares = [*_results(session), share]
    failed = sum(each <= reaction.PASS_SHARE for each in shares) > reaction.ATTEMPTS - reaction.PASSES
    changes = _attempted(session, share, again=share <= reaction.PASS_SHARE and not failed)
    if body["reloaded"]:
        changes["checks"][reaction.RELOADED] = [*session.checks.get(reaction.RELOADED, []), len(shares)]
    if failed:
        changes |= _screen_out(session, "reaction", now)
    return changes


def _check_timing(session: Session, track: NDArray, duration_ms: float, now: datetime) -> None:
    if track[0, 0] > _SLACK_MS or not -_SLACK_MS <= track[-1, 0] - duration_ms <= _OVERRUN_MS:
        raise Refusal("malformed", f"The track must run from 0 to {duration_ms:.0f} ms.")
    if len(track) > MAX_SAMPLES_A_SECOND * (track[-1, 0] / 1000 + 1):
        raise Refusal("malformed", f"A track holds at most {MAX_SAMPLES_A_SECOND} samples a second.")
    # A resumed step began long before `active_at`, and its track may have waited in the browser since.
    waited_ms = (now - session.active_at).total_seconds() * 1000
    if session.step != session.resumed_step and waited_ms < duration_ms - _SLACK_MS:
        raise Refusal("too_soon", "The track arrived sooner than it could have been recorded.")


def _clip(session: Session, body: dict[str, Any], now: datetime) -> Changes:
    step = session.plan[session.step]
    _check_timing(session, body["track"], plan.duration_ms(step), now)
    if step["position"] not in session.sent:
        raise Refusal("not_sent", "This clip was never sent, so it cannot have been watched.")
    if step["kind"] == "clip":
        view = View(session_id=session.pk, clip_id=step["clip"], position=step["position"], created_at=now)
        view.track, view.screen = tracks.encode(body["track"]), body["screen"]
        view.dropped_frames, view.interruptions = body["dropped_frames"], body["interruptions"]
        view.asked = _question_after(session)
        # If the view is there already, another request won, and the session's update will find that.
        View.objects.bulk_create([view], ignore_conflicts=True)
    return {}


def _question_after(session: Session) -> dict[str, Any] | None:
    """The question that follows the current clip, as it is worded now. No later edit reaches this session."""
    shown, *later = session.plan[session.step :]
    if not later or later[0]["kind"] != "question":
        return None
    clip = Clip.objects.only("question", "choices").get(pk=shown["clip"])
    return {"question": clip.question, "choices": clip.choices} if clip.question else None


def _question(session: Session, body: dict[str, Any], now: datetime) -> Changes:
    view = session.views.filter(clip=session.plan[session.step]["clip"])
    asked = view.values_list("asked", flat=True).first()
    if not asked:
        return {}  # the question was deleted before its turn came
    if body["choice"] >= len(asked["choices"]):
        raise Refusal("malformed", "There is no such choice.")
    view.update(answer=body["choice"])
    return {}


def _rating(session: Session, body: dict[str, Any], now: datetime) -> Changes:
    session.views.filter(clip=session.plan[session.step]["clip"]).update(rating=body["rating"])
    return {}


def check_repeat(session: Session, index: int, track: NDArray) -> None:
    """Refuse to acknowledge a track for an earlier step, unless it is the one that is stored."""
    step = session.plan[index]
    if step["kind"] == "clip":
        stored = tracks.decode(session.views.get(clip=step["clip"]).track)
        if not np.array_equal(stored, tracks.decode(tracks.encode(track))):
            raise Refusal("superseded", "Another track is already stored for this clip.")


_JUDGES = {
    "device": _device,
    "connection": _connection,
    "questionnaire": questionnaire.record,
    "sound": _sound,
    "sound_halfway": _sound,
    "reaction": _reaction,
    "practice": _clip,
    "clip": _clip,
    "question": _question,
    "rating": _rating,
}
