"""Issuing pay files, and checking a platform's list."""

from decimal import Decimal
from itertools import groupby
from typing import cast

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404

from collector.models import Study
from processing.console.access import allow
from processing.console.pages import attach, cleaned, go, paged, show, uploaded
from processing.models import Payout
from processing.pay import files, ledger
from processing.pay.reconcile import reconcile
from processing.pay.submissions import read_submissions
from processing.tables.write import csv_lines

Kind = Payout.Kind
_ABOUT = {
    Kind.APPROVAL: "One id a line, for “Approve in bulk”. Prolific pays the study's reward.",
    Kind.EXTRA: "Further sessions under one submission, and unfinished ones that you chose to pay.",
    Kind.SCREENING: "Once for each person screened out. Skip this if Prolific pays them for their code.",
    Kind.REWARD: "An optional extra for each session whose data you use.",
    Kind.CODES: "A table of workers and their one-time codes.",
}
_SHOWN = 200  # of each kind of mismatch


class IssueForm(forms.Form):
    kind = forms.ChoiceField(choices=Kind.choices)
    amount = forms.DecimalField(min_value=Decimal("0.01"), max_value=1000, decimal_places=2)


@allow(get="processing.view_payout")
def pay(request: HttpRequest, study: Study) -> HttpResponse:
    dues = ledger.dues(study)
    offers = [
        {
            "kind": kind,
            "about": about,
            "due": len(dues.by_kind[kind]),
            "work": ledger.purpose_of(kind) == "work",
        }
        for kind, about in _ABOUT.items()
    ]
    payouts = study.payouts.select_related("by").annotate(
        count=Count("payments"), erased=Count("payments", filter=Q(payments__session=None))
    )
    page = paged(request, payouts.order_by("-pk"), 25)
    history = [(payout, payout.count * payout.amount) for payout in page]
    return show(request, study, "pay", dues=dues, offers=offers, page=page, history=history)


@allow(post="processing.add_payout")
def issue(request: HttpRequest, study: Study) -> HttpResponse:
    payout = ledger.issue(study, by=cast(User, request.user), **cleaned(IssueForm(request.POST)))
    messages.success(
        request, f"File {payout.pk} is issued. Download it below, and give it to the platform once."
    )
    return go("pay", study)


@allow(get="processing.view_payout")
def download(request: HttpRequest, study: Study, pk: int) -> HttpResponseBase:
    payout = get_object_or_404(study.payouts, pk=pk)
    response = HttpResponse(files.content(payout), content_type="text/plain; charset=utf-8")
    return attach(response, files.file_name(payout), simulated=study.simulated)


@allow(post="processing.view_payout")
def check(request: HttpRequest, study: Study) -> HttpResponseBase:
    with uploaded(request) as path:
        report = reconcile(study, read_submissions(path))
    if "csv" in request.POST:
        response = HttpResponse(csv_lines(report.table()), content_type="text/csv; charset=utf-8")
        return attach(response, f"{study}-mismatches.csv", simulated=study.simulated)
    kinds = [(title, list(group)) for title, group in groupby(report.mismatches, lambda m: m.description)]
    groups = [(title, len(group), group[:_SHOWN]) for title, group in kinds]
    return show(request, study, "mismatches", "pay", report=report, groups=groups, file_name=path.name)
