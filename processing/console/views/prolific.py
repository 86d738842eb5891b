"""The Prolific page, and setting up the study there. Looking at it asks Prolific nothing."""

from dataclasses import asdict
from typing import Any, cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse

from collector.locks import lock_study
from collector.models import Study
from processing.console.access import allow
from processing.console.pages import cleaned, go, paged, show
from processing.console.prolific_forms import DraftForm, LimitsForm, LinkForm, PublishForm
from processing.pay.prolific import budget, linking, places, summary
from processing.pay.prolific.schedule import poll_soon
from salitrace.errors import InputError

_RUN = "processing.change_recruitment"


@allow(get="processing.view_payout", post=_RUN)
def prolific(request: HttpRequest, study: Study) -> HttpResponse:
    """A form that is refused is shown again, with what was typed."""
    if request.method != "POST":
        return _page(request, study)
    actions = {"create": _create, "link": _link, "limits": _set_limits}
    if not (action := actions.get(request.POST.get("do", ""))):
        raise InputError("Press one of the page's buttons.")
    return action(request, study)


def _page(request: HttpRequest, study: Study, **refused: Any) -> HttpResponse:
    if not (recruitment := budget.recruitment_of(study)):
        blank = {
            "draft": DraftForm(initial=asdict(linking.usual_offer(study))),
            "link": LinkForm(prefix="link"),
        }
        facts = {"has_token": bool(settings.PROLIFIC_TOKEN), "needed": places.sessions_needed(study)}
        return show(request, study, "prolific/start", "prolific", **facts, **blank | refused)
    return show(
        request,
        study,
        "prolific/running",
        "prolific",
        has_token=bool(settings.PROLIFIC_TOKEN),
        recruitment=recruitment,
        outlook=summary.outlook(recruitment),
        chores=summary.chores(recruitment),
        held=summary.is_held(recruitment),
        page=paged(request, summary.history(study.pk), 15),
        limits=refused.get("limits") or LimitsForm(instance=recruitment),
    )


def _create(request: HttpRequest, study: Study) -> HttpResponse:
    form = DraftForm(request.POST)
    try:
        if form.is_valid():
            asked = dict(form.cleaned_data)
            limit = asked.pop("budget")
            linking.create(study, linking.Offer(**asked), budget=limit)
            messages.success(request, "The draft is on Prolific. It costs nothing until you publish it.")
            return go("prolific", study)
    except InputError as error:
        messages.error(request, str(error))
    return _page(request, study, draft=form)


def _link(request: HttpRequest, study: Study) -> HttpResponse:
    form = LinkForm(request.POST, prefix="link")
    try:
        if form.is_valid():
            messages.success(request, f"{linking.link(study, **form.cleaned_data)} is linked.")
            return go("prolific", study)
    except InputError as error:
        messages.error(request, str(error))
    return _page(request, study, link=form)


def _set_limits(request: HttpRequest, study: Study) -> HttpResponse:
    with transaction.atomic():
        lock_study(study.pk)
        form = LimitsForm(request.POST, instance=budget.required(study))
        if form.is_valid():
            try:
                linking.change(study, **{name: form.cleaned_data[name] for name in form.changed_data})
            except InputError as error:
                form.add_error("budget", str(error))
    if form.errors:
        return _page(request, study, limits=form)
    messages.success(request, "The limits are saved.")
    return go("prolific", study)


@allow(get=_RUN, post=_RUN)
def publish(request: HttpRequest, study: Study) -> HttpResponse:
    """GET shows the cost as Prolific has it now, and POST publishes at just that cost."""
    try:
        if request.method != "POST":
            recruitment = linking.refreshed(study)
            linking.require_publishable(recruitment)
            outlook = summary.outlook(recruitment)
            return show(
                request, study, "prolific/publish", "prolific", recruitment=recruitment, outlook=outlook
            )
        linking.publish(study, **cleaned(PublishForm(request.POST)))
        messages.success(request, "The study is published.")
    except InputError as error:
        messages.error(request, str(error))
    return go("prolific", study)


@allow(post=_RUN)
def steer(request: HttpRequest, study: Study) -> HttpResponse:
    recruitment = budget.required(study)
    match request.POST.get("do"):
        case "pause":
            linking.pause(study)
            messages.success(request, "Prolific is being asked to pause. Those at work can finish.")
        case "resume":
            linking.resume(study, seen=request.POST.get("seen", ""))
            messages.success(request, "Recruiting goes on while the study is open and needs views.")
        case "unlink" if request.POST.get("sure") == recruitment.link.prolific_id:
            linking.unlink(study, cast(User, request.user))
            messages.success(request, f"{recruitment} is no longer linked. It stays on Prolific as it was.")
        case "poll":
            poll_soon(study)
            messages.success(request, "Prolific is being asked. Load this page again in a moment.")
        case _:
            raise InputError("The page was out of date, so nothing was changed.")
    return go("prolific", study)
