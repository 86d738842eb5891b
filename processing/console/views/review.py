"""Reviewing sessions, and deciding on them."""

from typing import cast

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404

from collector.models import Session, Study, View
from processing.console import evidence, queue
from processing.console.access import allow, back
from processing.console.funnel import ending, real_sessions
from processing.console.pages import cleaned, paged, shelves, show, ticked
from processing.console.replay import replay
from processing.console.rulings import RULINGS, rule
from processing.core.quality_reasons import REASONS

_RELATED = ("participant", "verdict", "decision__by")


@allow(get="collector.view_session")
def review(request: HttpRequest, study: Study) -> HttpResponse:
    form = queue.QueueForm(request.GET)
    choice = form.choice()
    # Sorting ids alone, and then fetching one page, keeps wide rows out of the sort.
    page = paged(request, queue.queue(study, choice).values_list("pk", flat=True), 50)
    found = real_sessions(study).select_related(*_RELATED).defer("plan").in_bulk(list(page))
    rows = [(found[pk], _remarks(found[pk])) for pk in page if pk in found]
    return show(
        request,
        study,
        "review",
        form=form,
        choice=choice,
        page=page,
        rows=rows,
        shelf=choice["show"],
        shelves=shelves(queue.matching(study, choice), queue.SHELVES),
        browsers=study.sessions.exclude(browser="").values_list("browser", flat=True).distinct(),
    )


def _remarks(session: Session) -> list[str]:
    if session.state != Session.State.FINISHED:
        return [ending(session.state, session.stage, session.device.get("fault"))]
    return [REASONS[code] for code in session.verdict.codes] if hasattr(session, "verdict") else []


@allow(get="collector.view_session")
def session(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    session = get_object_or_404(real_sessions(study).select_related(*_RELATED).defer("plan"), pk=pk)
    verdict = getattr(session, "verdict", None)
    return show(
        request,
        study,
        "session",
        "review",
        session=session,
        reasons=verdict.reasons if verdict and session.state == Session.State.FINISHED else _remarks(session),
        queue=queue.neighbours(study, queue.QueueForm(request.GET).choice(), pk),
        scores=evidence.scores_against_crowd(study, verdict.scores if verdict else {}),
        other_scores=evidence.other_scores(verdict.scores if verdict else {}),
        checks=evidence.checks(session),
        watched=evidence.watched(session),
        payments=session.payments.select_related("payout"),
    )


@allow(get="collector.view_session")
def view_replay(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    view = get_object_or_404(View.objects.select_related("clip", "session"), pk=pk, clip__study=study)
    return JsonResponse(replay(study, view.clip, view))


class RulingForm(forms.Form):
    ruling = forms.ChoiceField(choices=[(key, key) for key in RULINGS])
    why = forms.CharField(max_length=1000, required=False)


@allow(post="processing.change_decision")
def decide(request: HttpRequest, study: Study) -> HttpResponse:
    asked = cleaned(RulingForm(request.POST))
    messages.success(request, rule(study, ticked(request), by=cast(User, request.user), **asked))
    return back(request)
