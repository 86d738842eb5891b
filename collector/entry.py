"""Who may start a session."""

from dataclasses import dataclass
from datetime import datetime

from django.core import signing
from django.db import transaction

from collector import assignment, plan, rows
from collector.codes import new_key
from collector.errors import Refusal
from collector.models import Clip, Consent, Participant, Session, Study
from collector.models.session import digest

# Sessions that a worker may leave unfinished. Without a limit, screening could be tried until it passes.
RESTARTS = 3
PREVIEW, SIMULATED = "preview", "simulated"
_PASS_SECONDS = 24 * 3600


def issue_pass(study: Study, role: str) -> str:
    """Proof, which only the server can make, that a session is a preview or simulated."""
    return signing.dumps(role, salt=f"pass {study.key}")


def read_pass(study: Study, text: str) -> str:
    try:
        return signing.loads(text, salt=f"pass {study.key}", max_age=_PASS_SECONDS) if text else ""
    except signing.BadSignature:
        raise Refusal("expired", "This page is too old. Load it again.") from None


def door(study: Study, now: datetime) -> str:
    """The study's state as newcomers meet it: also "full", or "draft" while it has no clips."""
    if study.state != Study.State.OPEN or assignment.has_room(study, now):
        return study.state
    return "full" if assignment.available(study, Clip.Role.MAIN).exists() else Study.State.DRAFT


def seen_clips(participant_id: int) -> set[int]:
    earlier = Session.objects.raw(
        "SELECT id, plan FROM collector_session WHERE participant_id = %s", [participant_id]
    )
    return {pk for session in earlier for pk in session.clip_ids}


@dataclass(frozen=True)
class Arrival:
    token: str  # made by the browser, so that a start whose answer was lost can be repeated
    worker: str
    consent: str  # the version that was shown
    submission: str = ""
    prolific: bool = False
    browser: str = ""
    role: str = ""  # from a pass


def start(study: Study, arrival: Arrival, now: datetime) -> Session:
    """A new session, or the one that this token has started already."""
    try:
        return _admit(study, arrival, now)
    except Refusal:
        if session := Session.objects.filter(token_hash=digest(arrival.token), study=study).first():
            return session
        raise


def _admit(study: Study, arrival: Arrival, now: datetime) -> Session:
    consent = Consent.of(study)
    if arrival.consent != consent.version:
        raise Refusal("expired", "The consent text has changed. Load the page again.")
    # A person who visits a simulated study tries it out, and adds nothing to its data.
    preview = arrival.role == PREVIEW or (study.simulated and not arrival.role)
    if arrival.role != PREVIEW and preview and arrival.prolific:
        raise Refusal("closed", "This study is a demonstration.")
    if not preview and (state := door(study, now)) != Study.State.OPEN:
        raise Refusal(state, f"Study {study} admits nobody: it is {state}.")
    with transaction.atomic():
        if arrival.role == SIMULATED:
            study.accept_crowd(simulated=True)
        worker = f"preview-{new_key()}" if preview else arrival.worker
        participant = Participant(study=study, worker_id=worker)
        if not rows.insert(participant):
            participant = study.participants.select_for_update(no_key=True).get(worker_id=worker)
            _admit_again(study, participant, now)
        rows.insert(consent)
        session = Session(
            study=study,
            participant=participant,
            kind=Session.Kind.PREVIEW if preview else Session.Kind.CROWD,
            token_hash=digest(arrival.token),
            consent=consent,
            submission_id=arrival.submission,
            prolific=arrival.prolific and not preview,
            browser=arrival.browser,
            plan=plan.screening(study),
            stage="device",
            started_at=now,
            active_at=now,
        )
        if not rows.insert(session):
            raise Refusal("busy", "This token is in use.")
    return session


def _admit_again(study: Study, participant: Participant, now: datetime) -> None:
    earlier = list(participant.sessions.only("state", "stage", "active_at", "participant"))
    finished = sum(session.state == Session.State.FINISHED for session in earlier)
    for session in earlier:
        idle_minutes = (now - session.active_at).total_seconds() / 60
        if session.state == Session.State.OPEN and idle_minutes < study.reservation_minutes:
            raise Refusal("busy", "This worker has a session open in another browser.")
        # Someone who came on a phone may come back on a laptop.
        if session.state == Session.State.SCREENED_OUT and session.stage not in ("device", "full"):
            raise Refusal("screened_out", "This worker did not pass the screening.")
    if finished >= study.sessions_per_worker or len(earlier) - finished > RESTARTS:
        raise Refusal("limit", "This worker has had all the sessions that the study allows.")
    if not assignment.has_room(study, now, seen_clips(participant.pk)):
        raise Refusal("limit", "This worker has seen all the clips that need views.")
