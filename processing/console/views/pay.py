"""Issuing, downloading and voiding pay files, and releasing pay after a restore."""

from decimal import Decimal
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import timezone

from collector.models import Study
from processing.console.access import allow
from processing.console.pages import attach, cleaned, go, paged, show
from processing.models import Payout
from processing.models.prices import session_reward
from processing.pay import files, ledger, lists, restores
from processing.pay.prolific import budget
from processing.pay.rules import pay_states
from processing.pay.states import Batch
from salitrace.errors import InputError
from salitrace.support.names import listed
from salitrace.support.reporting import counted

Kind = Payout.Kind
_ABOUT: dict[str, str] = {
    Kind.APPROVAL: "For “Approve in bulk”. Prolific pays its own reward: the amount is for the record.",
    Kind.EXTRA: "Further sessions under one submission, and unfinished ones that you chose to pay.",
    Kind.SCREENING: "Once for each person screened out. Skip this if Prolific pays them for their code.",
    Kind.REWARD: "An optional extra for each session whose data you use.",
    Kind.CODES: "A table of workers and their codes.",
}


class IssueForm(forms.Form):
    kind = forms.ChoiceField(choices=Kind.choices)
    platform_study = forms.CharField(max_length=200, required=False)
    by_submission = forms.BooleanField(required=False)
    amount = forms.DecimalField(min_value=Decimal("0.01"), max_value=1000, decimal_places=2)


class ConfirmedForm(IssueForm):
    sessions = forms.RegexField(r"^[0-9]{1,18}(,[0-9]{1,18})*\Z", label="The sessions whose total was shown")


def _offer(study: Study, batch: Batch, count: int) -> dict[str, Any]:
    return {
        "batch": batch,
        "fields": batch._asdict(),
        "kind": Kind(batch.kind),
        "about": _ABOUT[batch.kind],
        "count": count,
        "in_full": batch.kind in (Kind.APPROVAL, Kind.CODES),
        "reward": session_reward(study, batch.platform_study),
    }


@allow(get="processing.view_payout")
def pay(request: HttpRequest, study: Study) -> HttpResponse:
    submissions = pay_states(study)
    payouts = (
        study.payouts.filter(transfer=None)
        .select_related("by", "voided_by")
        .prefetch_related("study__restores")
        .annotate(count=Count("payments"), erased=Count("payments", filter=Q(payments__session=None)))
        .annotate(returned=Count("payments", filter=Q(payments__void=True, voided_at=None)))
    )
    page = paged(request, payouts.order_by("-pk"), 25)
    return show(
        request,
        study,
        "pay",
        offers=[_offer(study, batch, len(due)) for batch, due in ledger.dues(submissions).items()],
        urgent=lists.urgent(submissions, timezone.now()),
        lists=lists.with_counts(submissions),
        linked=any(one.listed for one in submissions),
        page=page,
        history=[(payout, (payout.count - payout.returned) * payout.amount) for payout in page],
    )


@allow(get="processing.add_payout", post="processing.add_payout")
def issue(request: HttpRequest, study: Study) -> HttpResponse:
    """GET shows the total, and POST issues just what was shown. Those who came due since wait their turn."""
    try:
        asked = cleaned(ConfirmedForm(request.POST) if request.method == "POST" else IssueForm(request.GET))
        batch = Batch(asked["kind"], asked["platform_study"], asked["by_submission"])
        if request.method != "POST":
            return _total(request, study, batch, asked["amount"])
        shown = [int(pk) for pk in asked["sessions"].split(",")]
        payout = ledger.issue(study, batch, asked["amount"], cast(User, request.user), shown)
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(
            request, f"File {payout.pk} is issued. Download it below, and give it to the platform once."
        )
    return go("pay", study)


def _total(request: HttpRequest, study: Study, batch: Batch, amount: Decimal) -> HttpResponse:
    due = ledger.due_in(study, batch)
    return show(
        request,
        study,
        "issue",
        "pay",
        offer=_offer(study, batch, len(due)),
        amount=amount,
        total=len(due) * amount,
        high=amount > session_reward(study, batch.platform_study),
        unrecorded=budget.unrecorded_bonuses(study, batch),
        sessions=",".join(str(pay.session.pk) for _, pay in due),
    )


@allow(get="processing.view_payout")
def download(request: HttpRequest, study: Study, pk: int) -> HttpResponseBase:
    payout = get_object_or_404(study.payouts, pk=pk, transfer=None)
    if payout.is_only_a_record:
        raise InputError(f"File {pk} records what was paid before the restore, so it is not to be handed in.")
    # In one transaction, so that no erasure slips in between the note that it left and its being written.
    with transaction.atomic():
        if request.method == "GET":
            ledger.deliver(payout)
        response = HttpResponse(files.content(payout), content_type="text/plain; charset=utf-8")
        return attach(response, files.file_name(payout), simulated=study.simulated)


class VoidForm(forms.Form):
    why = forms.CharField(max_length=1000)
    unpaid = forms.BooleanField(required=False)


@allow(get="processing.add_payout", post="processing.add_payout")
def void(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    payout = get_object_or_404(study.payouts, pk=pk, transfer=None)
    if request.method == "POST":
        ledger.void(payout, by=cast(User, request.user), **cleaned(VoidForm(request.POST)))
        messages.success(request, f"File {payout.pk} is void, and its payments no longer count as made.")
    if payout.voided_at:
        return go("pay", study)
    standing = payout.payments.filter(void=False)  # a returned submission has left the file already
    count, erased = standing.count(), standing.filter(session=None).count()
    return show(
        request, study, "void", "pay", payout=payout, count=count, erased=erased, total=count * payout.amount
    )


class PaidForm(IssueForm):
    listing = forms.CharField(label="Those who were paid")


@allow(get="processing.add_payout", post="processing.add_payout")
def restored(request: HttpRequest, study: Study) -> HttpResponse:
    user = cast(User, request.user)
    if "release" in request.POST:
        if "compared" not in request.POST:
            raise InputError("Look at what the platform has paid first, and tick the box.")
        restores.release(study, by=user)
        messages.success(request, "Pay is released.")
    elif request.method == "POST":
        asked = cleaned(PaidForm(request.POST))
        batch = Batch(asked["kind"], asked["platform_study"], asked["by_submission"])
        recorded = restores.record_as_paid(study, batch, asked["amount"], asked["listing"], by=user)
        payout = recorded.payout
        count = counted(payout.payments.count(), "payment")
        messages.success(request, f"File {payout.pk} records {count}.")
        if recorded.unmatched:
            messages.warning(
                request,
                f"Not recorded, since no such payment is due to them: {listed(recorded.unmatched, 20)}. "
                "Each may be mistyped, recorded already, waiting for a decision, or newer than the backup.",
            )
        return go("restored", study)
    if not ledger.is_held(study):
        return go("pay", study)
    recruitment = budget.recruitment_of(study)
    unsent = study.payouts.filter(transfer=None, delivered_at=None, voided_at=None)
    return show(
        request,
        study,
        "restored",
        "pay",
        offers=[_offer(study, batch, len(due)) for batch, due in ledger.dues(pay_states(study)).items()],
        unsent=list(unsent.order_by("pk").values_list("pk", flat=True)),
        unrecorded=recruitment and budget.spending(recruitment).unrecorded,
    )
