"""The review queue: which sessions it holds, and in what order."""

from typing import Any

from django.db.models import F, FloatField, Q, QuerySet
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast
from django.http import QueryDict
from django_filters import CharFilter, ChoiceFilter

from collector.models import Session, Study
from collector.worker_ids import normal_form
from processing.console.listing import Listing
from processing.console.trail import with_decided
from processing.core.quality.reasons import CURRENT_REASONS
from processing.models import Decision
from processing.models.quality import Status, latest_decision
from processing.pay.rules import by_session, pay_states
from processing.pay.states import PayState
from processing.quality.outcomes import real_sessions

_DECIDED = Q(use_decision__answer__isnull=False) | Q(pay_decision__answer__isnull=False)
_COLUMNS: dict[str, Any] = {
    "doubt": F("judgement__doubt"),
    "worker": F("participant__worker_id"),
    "status": F("effective_status"),
    "agreement": Cast(KeyTextTransform("agreement", "judgement__scores"), FloatField()),
    "started": F("started_at"),
}


class Queue(Listing):
    FILTERS = {
        "review": ("To review", Q(state=Session.State.FINISHED, use_decision__answer__isnull=True)),
        **{status.value: (status.label, Q(outcome=status.value)) for status in Status},
        "decided": ("Decided", _DECIDED),
        "unfinished": ("Unfinished", ~Q(outcome__in=Status.values)),
        "all": ("All", Q(pk__isnull=False)),
    }
    ORDERS = {
        **{f"-{key}": (key, column.desc(nulls_last=True)) for key, column in _COLUMNS.items()},
        **{key: (key, column.asc(nulls_last=True)) for key, column in _COLUMNS.items()},
    }
    q = CharFilter(method="search", max_length=200)
    reason = ChoiceFilter(
        method="with_reason", choices=list(CURRENT_REASONS.items()), empty_label="Any reason"
    )
    browser = CharFilter(max_length=40)
    pay = ChoiceFilter(
        method="with_pay_state",
        choices=[(PayState.NEEDS_DECISION.value, "Pay needs a decision")],
        empty_label="Any pay",
    )

    def __init__(self, study: Study, query: QueryDict) -> None:
        sessions = real_sessions(study).annotate(pay_decision=latest_decision(Decision.Question.PAY))
        super().__init__(query, sessions)
        self.study = study

    def default_filter(self, asked: dict[str, str]) -> str:
        return "all" if asked["q"] or asked["pay"] else "review"

    def search(self, sessions: QuerySet, name: str, text: str) -> QuerySet:
        exact = Q(code__iexact=text) | Q(submission_id__iexact=text) | Q(participant__pseudonym__iexact=text)
        part = Q(participant__worker_id__icontains=text) | Q(participant__crowd_id=normal_form(text))
        return sessions.filter(exact | part)

    def with_reason(self, sessions: QuerySet, name: str, code: str) -> QuerySet:
        # SQLite cannot look inside a JSON list, but both databases can search its text.
        return sessions.filter(judgement__codes__icontains=f'"{code}"')

    def with_pay_state(self, sessions: QuerySet, name: str, state: str) -> QuerySet:
        pay = by_session(pay_states(self.study))
        return sessions.filter(pk__in=[pk for pk in pay if pay[pk].state == state])


def neighbours(queue: Queue, pk: int, followers: dict[int, int]) -> dict[str, int | None]:
    """A session's place in the queue. For one that is not in it, the queue's head comes next."""
    ids = with_decided(list(queue.rows().values_list("pk", flat=True)), followers)
    index = ids.index(pk) if pk in ids else -1
    return {
        "place": index + 1,
        "length": len(ids),
        "previous": ids[index - 1] if index > 0 else None,
        "next": ids[index + 1] if index + 1 < len(ids) else None,
    }
