"""What a researcher does to the study on Prolific: create or link it, publish it, and set its limits."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from math import ceil, sqrt
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Avg, Count
from django.utils import timezone

from collector import plan
from collector.locks import lock_study
from collector.models import ProlificLink, Study
from processing.models import Recruitment, Transfer
from processing.pay.decisions import keep_what_prolific_said
from processing.pay.prolific import budget, mirror, places, terms
from processing.pay.prolific.client import NotTaken, Prolific, ProlificError, Refused, Unanswered
from processing.pay.prolific.schedule import poll_soon
from salitrace.errors import InputError

DESCRIPTION = (
    "Watch short videos that are blurred except around your mouse cursor, and move the cursor to wherever "
    "you want to look. You need a computer with a mouse or touchpad."
)
# If Prolific still has a draft this long after it was asked to publish, the request never arrived.
_PUBLISHING = timedelta(minutes=2)


@dataclass(frozen=True)
class Offer:
    """What participants are offered."""

    reward: Decimal
    minutes: int
    description: str = DESCRIPTION
    screen_out_reward: Decimal | None = None
    signed: bool = False
    project: str = ""


def usual_offer(study: Study) -> Offer:
    description = f"{DESCRIPTION} You also need speakers or headphones." if study.sound else DESCRIPTION
    clips = study.clips.in_dataset().aggregate(n=Count("pk"), frames=Avg("frames", default=0))
    seconds = plan.typical_seconds(study, clips["n"], clips["frames"])
    return Offer(study.pay_per_session, ceil(seconds / 60), description)


def create(study: Study, offer: Offer, **options: Any) -> Recruitment:
    """Make a draft on Prolific, which costs nothing. `options` are among `Recruitment.OPTIONS`."""
    _require_unlinked(study)
    wanted = _checked(Recruitment(**options))
    if not settings.PUBLIC_URL:
        raise InputError("Set SALITRACE_URL first, since participants need an address that they can reach.")
    if not (needed := places.sessions_needed(study)):
        raise InputError("No clip needs a view, so there is nobody to recruit. Add clips first.")
    if offer.screen_out_reward and offer.screen_out_reward >= offer.reward:
        raise InputError("The pay for a screen-out must be below the reward.")
    slots = ceil(needed / 2) if offer.screen_out_reward else 0
    with Prolific() as prolific:
        wanted.reward, wanted.place_cost = offer.reward, prolific.place_cost(offer.reward)
        set_aside = budget.with_fees(wanted, slots * (offer.screen_out_reward or Decimal(0)))
        affordable = int((wanted.budget - set_aside) // wanted.place_cost)
        if affordable < 1:
            least = set_aside + wanted.place_cost
            raise InputError(f"The budget buys no place. The first needs {least:,.2f} {study.currency}.")
        draft = _draft(study, offer, min(needed, wanted.step, affordable), wanted.at_once, slots)
        try:
            remote = prolific.create(draft)
        except Unanswered as error:
            raise InputError(f"{error} If it has made the draft after all, link that one.") from None
        try:
            return _adopt(prolific, study, remote, options)
        except InputError:
            # A second click has won, or the draft cannot be read back. Either way nobody would use it.
            with suppress(ProlificError):
                prolific.delete_draft(remote.id)
            raise


def _draft(study: Study, offer: Offer, first_places: int, at_once: int, slots: int) -> dict[str, Any]:
    body = {
        "name": study.title,
        "internal_name": f"Salitrace: {study.name}",
        "description": offer.description,
        "external_study_url": f"{study.link}?{'&'.join(terms.LINK_PARAMETERS)}",
        "prolific_id_option": "url_parameters",
        "total_available_places": first_places,
        "estimated_completion_time": offer.minutes,
        # Prolific's least, and a quarter of an hour for slow downloads.
        "maximum_allowed_time": ceil(2 + 2 * offer.minutes + 2 * sqrt(offer.minutes)) + 15,
        "reward": terms.pence(offer.reward),
        "completion_codes": [
            terms.completion_code(study.completion_code),
            terms.screen_out_code(study.screenout_code, offer.screen_out_reward, slots),
        ],
        "device_compatibility": ["desktop"],
        "peripheral_requirements": ["audio"] if study.sound else [],
        "submissions_config": {"max_concurrent_submissions": at_once},
    }
    # Not every workspace has these, so they are left out unless they are wanted.
    optional = {"is_external_study_url_secure": offer.signed, "project": offer.project}
    return body | {name: value for name, value in optional.items() if value}


def link(study: Study, id_or_address: str, **options: Any) -> Recruitment:
    """Take over a study that was made on Prolific."""
    _require_unlinked(study)
    _checked(Recruitment(**options))
    if not (ids := re.findall(r"\b[0-9a-f]{24}\b", id_or_address.lower())):
        raise InputError("Give the study's id on Prolific, which has 24 letters and digits, or its address.")
    with Prolific() as prolific:
        remote = prolific.study(ids[-1])
        if fault := mirror.misfit(study, remote):
            raise InputError(
                f"{fault} Set-up shows the link and the codes, and Settings can change the codes."
            )
        return _adopt(prolific, study, remote, options)


def _adopt(
    prolific: Prolific, study: Study, remote: terms.RemoteStudy, options: dict[str, Any]
) -> Recruitment:
    found = mirror.figures(prolific, study, remote)
    with transaction.atomic():
        lock_study(study.pk)
        _require_unlinked(study)
        if other := ProlificLink.objects.filter(prolific_id=remote.id).first():
            raise InputError(f"That study on Prolific is linked to {other.study} already.")
        made = ProlificLink.objects.create(
            study=study,
            prolific_id=remote.id,
            published=remote.status != terms.UNPUBLISHED,
            signed=bool(remote.is_external_study_url_secure),
        )
        recruitment = Recruitment.objects.create(link=made, **found, **options)
        budget.require_within(recruitment, "The study on Prolific")
        poll_soon(study)
    return recruitment


def _require_unlinked(study: Study) -> None:
    if study.simulated:
        raise InputError(f"Study {study} holds simulated data, and admits nobody from Prolific.")
    if existing := budget.recruitment_of(study):
        raise InputError(f"Study {study} is linked to {existing} already.")


def _checked(recruitment: Recruitment) -> Recruitment:
    others = [field.name for field in Recruitment._meta.fields if field.name not in Recruitment.OPTIONS]
    try:
        recruitment.clean_fields(exclude=others)
    except ValidationError as error:
        faults = (f"{name}: {messages[0]}" for name, messages in error.message_dict.items())
        raise InputError(" ".join(faults)) from None
    return recruitment


def refreshed(study: Study) -> Recruitment:
    """As Prolific has it now. A draft can be edited there."""
    recruitment = budget.required(study)
    with Prolific() as prolific:
        mirror.read_study(prolific, recruitment)
    return recruitment


def require_publishable(recruitment: Recruitment) -> None:
    if recruitment.link.published:
        raise InputError("The study is published already.")
    if recruitment.publishing_at and recruitment.publishing_at > timezone.now() - _PUBLISHING:
        raise InputError("Prolific has been asked to publish it already. Look again in two minutes.")
    if obstacle := places.reason_to_pause(recruitment):
        raise InputError(f"It cannot be published yet. {obstacle}")
    budget.require_same_currency(recruitment)
    budget.require_within(recruitment, "Publishing")


def publish(study: Study, cost: Decimal, limit: Decimal) -> None:
    """Publish the draft, if its cost and its budget are still those that a person has confirmed."""
    refreshed(study)
    with transaction.atomic():
        lock_study(study.pk)
        recruitment = budget.required(study)
        require_publishable(recruitment)
        spent = budget.spending(recruitment)
        if (spent.committed, spent.budget) != (cost, limit):
            raise InputError(
                f"Nothing was published: it now costs {spent.committed:,.2f} {study.currency}, "
                f"of a budget of {spent.budget:,.2f}. Look at the total again."
            )
        recruitment.note(publishing_at=timezone.now())
    try:
        with Prolific() as prolific:
            remote = prolific.move(recruitment.link.prolific_id, terms.PUBLISH)
        recruitment.note(status=remote.status)
        ProlificLink.objects.filter(pk=study.pk).update(published=True)
    except (Refused, NotTaken):
        recruitment.note(publishing_at=None)
        raise
    except Unanswered as error:
        raise InputError(f"{error} It may be published all the same, which the next poll shows.") from None
    finally:
        poll_soon(study)


@transaction.atomic
def change(study: Study, **options: Any) -> None:
    lock_study(study.pk)
    recruitment = budget.required(study)
    before = recruitment.budget
    for name, value in options.items():
        setattr(recruitment, name, value)
    _checked(recruitment).save(update_fields=list(options))
    if recruitment.budget < before and (spent := budget.spending(recruitment)).left < 0:
        raise InputError(f"The budget cannot be below the {spent.committed:,.2f} that is committed already.")
    poll_soon(study)


def pause(study: Study) -> None:
    """Let nobody new in from Prolific. Those who are at work can finish."""
    budget.required(study).note(halted=Recruitment.BY_HAND)
    poll_soon(study)


@transaction.atomic
def resume(study: Study, seen: str | None = None) -> None:
    """End a pause of any kind, also one made on Prolific. `seen` is the `halted` that a page showed."""
    lock_study(study.pk)
    recruitment = budget.required(study)
    if seen is not None and recruitment.halted not in ("", seen):
        raise InputError(f"The page was out of date, so recruiting still waits. {recruitment.halted}")
    recruitment.note(halted="", resumed_at=timezone.now(), paused_here=True)
    poll_soon(study)


@transaction.atomic
def unlink(study: Study, by: User | None = None) -> None:
    """The study on Prolific stays as it is, and so does the ledger."""
    lock_study(study.pk)
    recruitment = budget.required(study)
    if unsettled := Transfer.objects.filter(payout__study=study, state__in=Transfer.UNSETTLED).first():
        raise InputError(f"{unsettled} is not settled yet, so the link must stay.")
    keep_what_prolific_said(study, by=by)
    mirror.drop(study.prolific_submissions.all())
    recruitment.link.delete()
