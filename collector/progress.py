"""A session as its browser sees it."""

from typing import Any

from collector import plan
from collector.models import Session

PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete?cc="
ENDED = (Session.State.FINISHED, Session.State.SCREENED_OUT)


def describe(session: Session) -> dict[str, Any]:
    state: dict[str, Any] = {"preview": session.kind == Session.Kind.PREVIEW}
    if session.state in ENDED:
        reason = session.device["fault"] if session.stage == "device" else session.stage
        return_url = PROLIFIC_RETURN + session.code if session.prolific else ""
        step = {"kind": session.state, "reason": reason, "code": session.code, "return_url": return_url}
        return state | {"step": step | {"index": session.step}}
    left = session.plan[session.step :]
    return state | {
        "step": plan.describe(session),
        "clips": session.clip_count,
        "clips_left": sum(step["kind"] == "clip" for step in left),
        "seconds_left": plan.seconds(left) if session.clip_count else None,
    }
