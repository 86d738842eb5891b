"""An admin's rulings. Each answers one question, and leaves an earlier answer to the other alone."""

from collections import defaultdict

from django.contrib.auth.models import User
from django.db import transaction

from collector import assignment
from collector.models import Session, Study
from processing.core.errors import InputError
from processing.quality.decisions import decide

RULINGS: dict[str, tuple[str, dict[str, bool | None]]] = {
    "keep": ("Kept", {"use": True}),
    "exclude": ("Excluded", {"use": False}),
    "pay": ("To be paid", {"pay": True}),
    "withhold": ("Not to be paid", {"pay": False}),
    "clear": ("Left to the filter", {"use": None, "pay": None}),
}


@transaction.atomic
def rule(study: Study, ids: list[int], ruling: str, why: str, by: User) -> str:
    """Returns what was done, in words."""
    assignment.lock(study.pk)
    ended = (
        study.sessions.filter(pk__in=ids).exclude(kind=Session.Kind.PREVIEW).exclude(state=Session.State.OPEN)
    )
    sessions = list(ended.select_related("decision", "participant").defer("plan"))
    if not sessions:
        raise InputError("Only sessions that have ended can be decided.")
    word, change = RULINGS[ruling]
    groups = defaultdict(list)
    for session in sessions:
        earlier = getattr(session, "decision", None)
        use, pay = (change.get(name, getattr(earlier, name, None)) for name in ("use", "pay"))
        # An earlier reason lasts as long as all that it explained.
        stands = earlier and earlier.use in (None, use) and earlier.pay in (None, pay)
        reasons = dict.fromkeys([earlier.why if earlier and stands else "", why])
        groups[use, pay, " / ".join(filter(None, reasons))].append(session)
    for (use, pay, reason), group in groups.items():
        decide(group, use=use, pay=pay, by=by, why=reason)
    return f"{word}: {sessions[0].participant if len(sessions) == 1 else f'{len(sessions)} sessions'}."
