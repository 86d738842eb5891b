"""Keeping a copy of what Prolific says of a study and its submissions."""

from collections.abc import Collection
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from collector.locks import lock_study
from collector.models import ProlificLink, ProlificSubmission, Study
from collector.worker_ids import normal_form
from processing.models import Recruitment
from processing.pay import ledger
from processing.pay.facts import UNREWARDED
from processing.pay.prolific import budget, terms
from processing.pay.prolific.client import Prolific

_KEYS_KEPT = timedelta(days=1)
_NOBODY = {"submission_id": "", "participant_id": "", "code": ""}
_LISTED = ("submission_id", "participant_id", "code", "state", "status", "started_at", "return_requested_at")


def figures(prolific: Prolific, study: Study, remote: terms.RemoteStudy) -> dict[str, Any]:
    """The fields of a `Recruitment` that come from Prolific."""
    reward, costs = terms.from_pence(remote.reward), prolific.costs(remote.id)
    return {
        "status": remote.status[:40],
        "places": int(remote.total_available_places),
        "minutes": round(remote.estimated_completion_time),
        "reward": reward,
        "place_cost": prolific.place_cost(reward),
        "screening": remote.screening,
        "bonuses": sum((terms.from_pence(part.amount) for part in costs.bonuses.values()), Decimal(0)),
        "currency": next((part.currency[:3] for part in costs.rewards.values()), ""),
        "misfit": misfit(study, remote),
    }


def misfit(study: Study, remote: terms.RemoteStudy) -> str:
    """Why those whom Prolific sends could not get in, or not hand in."""
    address, _, query = remote.external_study_url.partition("?")
    if not address.rstrip("/").endswith(study.get_absolute_url().rstrip("/")):
        return "The study on Prolific does not lead to this study's link."
    if lacking := [one for one in terms.LINK_PARAMETERS if one not in query.split("&")]:
        return f"The link on Prolific lacks {lacking[0]}."
    codes = {code.code for code in remote.completion_codes}
    for setting in ("completion_code", "screenout_code"):
        if getattr(study, setting) not in codes:
            return f"The study on Prolific lacks this study's {setting}, {getattr(study, setting)}."
    return ""


def read_study(prolific: Prolific, recruitment: Recruitment) -> terms.RemoteStudy:
    link = recruitment.link
    remote = prolific.study(link.prolific_id)
    found = figures(prolific, link.study, remote)
    with transaction.atomic():
        lock_study(recruitment.pk)
        # Publishing is never undone and places never fall, whatever an overtaken answer says.
        stored = budget.afresh(recruitment)
        if stored.link.published:
            found["places"] = max(found["places"], stored.places)
        if stored.status == terms.PAUSED and remote.status in terms.ENDED:
            found["paused_here"] = False  # someone has stopped it there, which outlasts the pause
        recruitment.note(**found)
        link.published = stored.link.published or remote.status != terms.UNPUBLISHED
        link.signed = bool(remote.is_external_study_url_secure)
        ProlificLink.objects.filter(pk=link.pk).update(published=link.published, signed=link.signed)
    return remote


def read_keys(prolific: Prolific, link: ProlificLink) -> None:
    now = timezone.now()
    if link.signed and (link.keys_at is None or link.keys_at < now - _KEYS_KEPT):
        ProlificLink.objects.filter(pk=link.pk).update(keys=prolific.signing_keys(), keys_at=now)


def read_submissions(prolific: Prolific, link: ProlificLink) -> None:
    """The whole list is read before any of it is stored, so a poll that fails halfway changes nothing."""
    began, study = timezone.now(), link.study
    listed = {
        ProlificSubmission.mark_of(study, normal_form(one.id)): _fields(one)
        for one in prolific.submissions(link.prolific_id)
    }
    with transaction.atomic():
        lock_study(study.pk)
        current = ProlificLink.objects.filter(pk=link.pk, prolific_id=link.prolific_id)
        if current.exclude(listed_at__gt=began).update(listed_at=began):
            _store(study, listed)
            _strike_ended_approvals(study)
    link.listed_at = began


def _strike_ended_approvals(study: Study) -> None:
    """An approval is final, so a submission that has ended otherwise was not paid by its file."""
    ended = study.prolific_submissions.filter(state__in=UNREWARDED).values("submission_id")
    # A file that names people may have approved another submission of theirs.
    named = ledger.approvals_in_files(study).filter(payout__by_submission=True)
    named.filter(submission_id__in=ended).update(void=True)


def _fields(one: terms.RemoteSubmission) -> dict[str, Any]:
    return {
        "submission_id": normal_form(one.id),
        "participant_id": normal_form(one.participant_id),
        "code": (one.study_code or "").replace("\0", "")[:200],  # a participant can type anything
        "state": one.state,
        "status": one.status[:40],
        "started_at": one.started_at,
        "return_requested_at": one.return_requested,
    }


def _store(study: Study, listed: dict[str, dict[str, Any]]) -> None:
    rows = study.prolific_submissions.all()
    stored = {row.pop("mark"): row for row in rows.values("mark", "erased", *_LISTED)}
    for mark, fields in listed.items():
        if not (row := stored.get(mark)):
            continue
        erased = row["erased"] and not _has_come_back(study, fields)
        wanted = fields | {"erased": erased} | (_NOBODY if erased else {})
        wanted["return_requested_at"] = wanted["return_requested_at"] or row["return_requested_at"]
        if wanted != row:
            rows.filter(mark=mark).update(**wanted)
    ProlificSubmission.objects.bulk_create(
        ProlificSubmission(study=study, mark=mark, **fields)
        for mark, fields in listed.items()
        if mark not in stored
    )
    drop(rows.filter(mark__in=[mark for mark, row in stored.items() if row["state"] and mark not in listed]))


def _has_come_back(study: Study, fields: dict[str, Any]) -> bool:
    theirs = study.sessions.filter(participant__crowd_id=fields["participant_id"])
    return theirs.filter(submission_id=fields["submission_id"]).exists()


def drop(rows: QuerySet[ProlificSubmission]) -> None:
    """Take rows off the list. The marks of erased people stay."""
    rows.filter(erased=False).delete()
    rows.update(state="", status="")


def rows_of(study: Study, names: Collection[str]) -> QuerySet[ProlificSubmission]:
    return study.prolific_submissions.filter(participant_id__in={normal_form(name) for name in names} - {""})


def forget(study: Study, names: Collection[str], submission_ids: Collection[str]) -> None:
    """Erase a person from the list, and keep later polls from bringing them back. Call it under the lock."""
    marks = [ProlificSubmission.mark_of(study, one) for one in submission_ids if one]
    unlisted = [ProlificSubmission(study=study, mark=mark, erased=True) for mark in marks]
    ProlificSubmission.objects.bulk_create(unlisted, ignore_conflicts=True)
    rows_of(study, names).update(erased=True, return_reason="", **_NOBODY)
