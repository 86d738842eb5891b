"""Submissions by their pay state, and the check of a platform's own list."""

from itertools import groupby
from typing import cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.utils import timezone

from collector.models import Study
from processing.console.access import allow, back
from processing.console.pages import attach, show, ticked, uploaded
from processing.pay import lists
from processing.pay.decisions import mark_returned, mark_unapproved
from processing.pay.reconcile import Report, reconcile
from processing.pay.rules import pay_states
from processing.pay.states import PayState
from processing.pay.submissions import read_submissions
from salitrace.support.reporting import counted
from salitrace.support.write import csv_lines

_PAGE = 100
_SHOWN = 50  # of each kind of mismatch


def _csv(study: Study, name: str, table: list[list[object]]) -> HttpResponseBase:
    response = HttpResponse(csv_lines(table), content_type="text/csv; charset=utf-8")
    return attach(response, f"{study}-{name}.csv", simulated=study.simulated)


@allow(get="processing.view_payout")
def submissions(request: HttpRequest, study: Study) -> HttpResponseBase:
    name, search = request.GET.get("show", ""), request.GET.get("q", "")[:200]
    if name not in lists.LISTS:
        name = lists.ALL
    found = lists.matching(pay_states(study), search)
    listed = lists.listed(found, name)
    if "csv" in request.GET:
        return _csv(study, f"submissions-{name}", lists.table(listed))
    markable = name == lists.TO_RETURN or (
        name == PayState.IN_FILE and any(one.may_be_unapproved for one in listed)
    )
    return show(
        request,
        study,
        "submissions",
        "pay",
        shown=name,
        filters=lists.with_counts(found),
        search=search,
        page=Paginator(listed, _PAGE).get_page(request.GET.get("page")),
        now=timezone.now(),
        polled=any(one.listed for one in listed),
        can_mark=markable and request.user.has_perm("processing.add_payout"),
    )


@allow(post="processing.add_payout")
def returned(request: HttpRequest, study: Study) -> HttpResponse:
    ids = ticked(request)
    user, count = cast(User, request.user), counted(len(ids), "submission")
    if "unapproved" in request.POST:
        mark_unapproved(study, ids, by=user)
        messages.success(
            request, f"Noted as ended unapproved: {count}. Pay for that work now needs a decision."
        )
    else:
        mark_returned(study, ids, by=user)
        messages.success(request, f"Noted as settled on Prolific: {count}.")
    return back(request)


@allow(post="processing.view_payout")
def check(request: HttpRequest, study: Study) -> HttpResponseBase:
    with uploaded(request) as path:
        report = reconcile(study, read_submissions(path))
    return mismatches(request, study, report, path.name)


def mismatches(
    request: HttpRequest, study: Study, report: Report, source: str, *, polled: bool = False
) -> HttpResponseBase:
    if "csv" in (request.GET if polled else request.POST):
        return _csv(study, "mismatches", report.table())
    kinds = [(title, list(group)) for title, group in groupby(report.mismatches, lambda m: m.description)]
    groups = [(title, len(group), group[:_SHOWN]) for title, group in kinds]
    tab = "prolific" if polled else "pay"
    return show(
        request, study, "mismatches", tab, report=report, groups=groups, file_name=source, polled=polled
    )
