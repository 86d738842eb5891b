"""Recording what people decide about sessions. `processing.pay.decisions` adds the questions of pay."""

from collections.abc import Collection, Mapping

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max

from collector.locks import lock_study
from collector.models import Session, Study
from processing.models import Decision
from processing.models.quality import standing_verdict
from processing.quality.counting import recount_sessions
from salitrace.errors import InputError

# By session: its stamp when the person looked at it. None where no page was involved.
Seen = Mapping[int, str] | None
_NAMED = 5  # sessions in a refusal


def stamps(session_ids: Collection[int]) -> dict[int, str]:
    """For each session, a text that changes with its state and its decisions. Read it before all else."""
    sessions = Session.objects.filter(pk__in=session_ids).values_list("pk", "state")
    return {pk: f"{state}-{last}" for pk, state, last in sessions.annotate(last=Max("decisions", default=0))}


@transaction.atomic
def decide_use(
    study: Study,
    session_ids: Collection[int],
    use: bool | None,
    *,
    by: User | None,
    why: str = "",
    seen: Seen = None,
) -> None:
    """Keep or exclude all of these sessions, or none, with effect at once. None leaves it to the filter.

    To keep a session does not bring back those of its views that have a flaw.
    """
    made = record(study, session_ids, Decision.Question.USE, use, by=by, why=why, seen=seen)
    if use:
        empty = [decision.session for decision in made if _has_nothing_to_keep(decision.session)]
        refuse([f"{session.participant} has no usable view to keep." for session in empty])
    recount_sessions(study, [decision.session_id for decision in made])


def _has_nothing_to_keep(session: Session) -> bool:
    verdict = standing_verdict(session)
    return not (verdict.has_usable_view if verdict else session.views.exists())


def record(
    study: Study,
    session_ids: Collection[int],
    question: str,
    answer: bool | None,
    *,
    by: User | None,
    why: str = "",
    seen: Seen = None,
) -> list[Decision]:
    """Append the answer to each session's history. Call it in a transaction. A repeat adds nothing."""
    lock_study(study.pk)
    real = study.sessions.filter(pk__in=session_ids).without_previews()
    sessions = list(real.select_related("participant", "verdict").defer("plan").order_by("pk"))
    if missing := set(session_ids) - {session.pk for session in sessions}:
        refuse([f"The study has no session {pk}. It may have been erased." for pk in sorted(missing)])
    standing = Decision.objects.filter(session__in=session_ids, question=question, latest=True)
    earlier = {decision.session_id: decision for decision in standing}
    wanted = [
        Decision(
            session=session, session_state=session.state, question=question, answer=answer, by=by, why=why
        )
        for session in sessions
    ]
    new = [decision for decision in wanted if not _adds_nothing(decision, earlier.get(decision.session_id))]
    changing = [decision.session for decision in new]
    if seen is not None:
        _refuse_if_stale(changing, seen)
    if question != Decision.Question.RETURNED:  # a submission can time out while its person works on
        under_way = [session for session in changing if session.state == Session.State.OPEN]
        refuse([f"{session.participant} is still under way." for session in under_way])
    standing.filter(session__in=changing).update(latest=False)
    return Decision.objects.bulk_create(new)


def _adds_nothing(new: Decision, earlier: Decision | None) -> bool:
    if earlier is None or earlier.answer is None:
        return new.answer is None
    return all(
        getattr(new, key) == getattr(earlier, key) for key in ("answer", "by_id", "why", "session_state")
    )


def _refuse_if_stale(sessions: list[Session], seen: Mapping[int, str]) -> None:
    now = stamps([session.pk for session in sessions])
    stale = [session for session in sessions if seen.get(session.pk) != now[session.pk]]
    changes = [_what_changed(session, seen.get(session.pk, "")) for session in stale]
    refuse(changes, "The page was out of date, so nothing was decided.")


def _what_changed(session: Session, stamp: str) -> str:
    state, _, last = stamp.partition("-")
    changes = []
    if state != session.state:
        changes.append(f"the session is now {session.get_state_display().lower()}")
    later = session.decisions.filter(pk__gt=int(last) if last.isdecimal() and len(last) < 19 else 0)
    for decision in later.select_related("by").order_by("pk"):
        reason = f" (“{decision.why}”)" if decision.why else ""
        changes.append(
            f"{decision.by or 'a former admin'} decided “{decision}” at {decision.at:%H:%M} UTC{reason}"
        )
    return f"{session.participant}: {', and '.join(changes)}."


def refuse(faults: list[str], opening: str = "Nothing was decided.") -> None:
    """Raise an error that tells the first of these faults, if there are any."""
    if faults:
        more = [f"The same goes for {len(faults) - _NAMED} more."] if len(faults) > _NAMED else []
        raise InputError(" ".join([opening, *faults[:_NAMED], *more]))
