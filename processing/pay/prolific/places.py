"""How many places to buy, and when to let nobody in.

A place cannot be given back, so none is bought on a guess: the total assumes that everyone who is at work
will be kept, and that every submission which should be returned will be. It rises as that proves untrue.
"""

from datetime import datetime, timedelta
from math import ceil

from django.db import transaction
from django.db.models import Count, Max, Q, Sum
from django.utils import timezone

from collector.locks import lock_study
from collector.models import Clip, ProlificSubmission, Session, Study
from collector.standing import REFUSALS, admission_state
from processing.jobs.names import Name
from processing.models import Job, Payout, Recruitment
from processing.models.quality import Status, with_status
from processing.pay.prolific import budget, terms
from processing.pay.prolific.client import NotTaken, Prolific, Refused
from processing.pay.states import PayState, Submission

State = ProlificSubmission.State
_TAKING_A_PLACE = (State.WORKING, State.HANDED_IN, State.APPROVED, State.OTHER)
# The study is unhealthy if under 4 of the latest 20 people came to anything, once they have had time to.
_LATEST, _LEAST_GOOD, _TIME_TO_BEGIN = 20, 4, timedelta(minutes=10)


def sessions_needed(study: Study) -> int:
    """The fewest that can fill the clips, beyond those that are under way."""
    clips = study.clips.in_use().filter(role=Clip.Role.MAIN)
    need = clips.aggregate(
        clips=Count("pk"), views=Sum("need", filter=Q(need__gt=0), default=0), most=Max("need", default=0)
    )
    if not need["views"]:
        return 0
    # Nobody sees a clip twice, so the neediest clip sets a floor.
    return max(ceil(need["views"] / min(study.main_clips, need["clips"])), need["most"])


def places_taken(study: Study) -> int:
    return study.prolific_submissions.filter(state__in=_TAKING_A_PLACE).count()


def reason_to_pause(recruitment: Recruitment) -> str:
    study = recruitment.link.study
    if reason := recruitment.halted or recruitment.misfit:
        return reason
    if study.simulated:
        return "The study holds simulated data, and admits nobody from Prolific."
    if (state := admission_state(study, timezone.now())) != Study.State.OPEN:
        return REFUSALS[state]
    if study.jobs.filter(task=Name.JUDGE_STUDY, state=Job.State.FAILED).exists():
        return "The judging of sessions has failed. The Overview can try it again."
    return ""


def check_health(recruitment: Recruitment) -> None:
    """Halt if hardly anyone gets through, as when the site is out of reach or the filter keeps nobody."""
    study = recruitment.link.study
    rows = study.prolific_submissions.filter(erased=False, started_at__lt=timezone.now() - _TIME_TO_BEGIN)
    if recruitment.resumed_at:
        rows = rows.filter(started_at__gt=recruitment.resumed_at)
    latest = list(rows.order_by("-started_at").values_list("submission_id", flat=True)[:_LATEST])
    sessions = with_status(study.sessions.filter(submission_id__in=latest))
    good = sessions.exclude(effective_status=Status.EXCLUDED).values("submission_id").distinct().count()
    if len(latest) == _LATEST and good < _LEAST_GOOD and not recruitment.halted:
        recruitment.note(
            halted=f"Of the latest {_LATEST} people, {good} gave a session that may be usable. "
            "The Overview shows where the others were lost."
        )


def pause_if_needed(prolific: Prolific, recruitment: Recruitment) -> str:
    """Returns the reason, if there is one."""
    reason = reason_to_pause(recruitment)
    if reason and recruitment.status == terms.ACTIVE:
        recruitment.note(paused_here=True)
        recruitment.note(status=prolific.move(recruitment.link.prolific_id, terms.PAUSE).status)
    return reason


def steer(prolific: Prolific, recruitment: Recruitment, submissions: list[Submission]) -> None:
    """Pause or resume the study on Prolific, and buy the next step of places if it is needed."""
    check_health(recruitment)
    if reason := pause_if_needed(prolific, recruitment):
        recruitment.note(waiting=reason, out_of_budget=False)
        return
    # A study ends by itself only when all its places are taken.
    vacant = recruitment.places > places_taken(recruitment.link.study)
    if recruitment.status == terms.PAUSED or (recruitment.status in terms.ENDED and vacant):
        if not recruitment.paused_here:
            recruitment.note(waiting=Recruitment.STOPPED_THERE, out_of_budget=False)
            return
        recruitment.note(status=prolific.move(recruitment.link.prolific_id, terms.START).status)
    if recruitment.status == terms.ACTIVE:
        recruitment.note(paused_here=False)
    _buy(prolific, recruitment, submissions)


def _buy(prolific: Prolific, recruitment: Recruitment, submissions: list[Submission]) -> None:
    with transaction.atomic():
        lock_study(recruitment.pk)
        recruitment = budget.afresh(recruitment)
        if recruitment.halted:
            return
        asked_before, total = recruitment.places_asked, _next_total(recruitment, submissions)
        if total <= recruitment.places:
            return
        budget.require_same_currency(recruitment)  # a study that was linked was never checked at publishing
        recruitment.note(places_asked=max(total, asked_before))
    try:
        # It is the total that is sent, so the same request from two workers buys once.
        remote = prolific.set_places(recruitment.link.prolific_id, total)
    except (Refused, NotTaken):
        Recruitment.objects.filter(pk=recruitment.pk, places_asked=total).update(places_asked=asked_before)
        raise
    Recruitment.objects.filter(pk=recruitment.pk, places__lt=total).update(places=total, status=remote.status)


def _next_total(recruitment: Recruitment, submissions: list[Submission]) -> int:
    """Under the lock, so that the sessions and the clips' needs are those of one moment."""
    study, bought = recruitment.link.study, recruitment.places
    taken = places_taken(study)
    wanted = _places_kept(recruitment, submissions, timezone.now()) + sessions_needed(study)
    if bought - taken > recruitment.step // 2:
        wanted = bought
    wanted = min(wanted, max(bought, taken) + recruitment.step)

    # Work that is owed a bonus comes before new places.
    owed = sum(Payout.Kind.EXTRA in pay.due for one in submissions for pay in one.sessions)
    spent = budget.spending(recruitment)
    affordable = int((spent.left + spent.places) // (recruitment.place_cost or 1)) - owed
    out_of_budget = affordable <= bought < wanted
    waiting = ""
    if out_of_budget:
        waiting = "The budget allows no more places."
    elif wanted <= bought <= taken:
        waiting = (
            "Every place is taken. More are bought once an excluded session is to be paid, "
            "or its return is overdue."
        )
    recruitment.note(waiting=waiting, out_of_budget=out_of_budget)
    return min(wanted, affordable)


def _places_kept(recruitment: Recruitment, submissions: list[Submission], now: datetime) -> int:
    """The places that are taken, less those that may come free or that hold no clips yet."""
    study = recruitment.link.study
    holding = Q(state=Session.State.FINISHED) | Q(state=Session.State.OPEN, clip_count__gt=0)
    at_work = set(study.sessions.filter(holding, prolific=True).values_list("submission_id", flat=True))
    at_work -= {
        one.id
        for one in submissions
        if one.listed and (one.to_return or one.state == PayState.NEEDS_DECISION)
    }
    given_up = now - timedelta(hours=recruitment.patience_hours)
    rows = study.prolific_submissions.filter(state__in=_TAKING_A_PLACE)
    kept = 0
    for submission, state, started_at, asked_at in rows.values_list(
        "submission_id", "state", "started_at", "return_requested_at"
    ):
        # Prolific itself frees the place of someone who never hands in.
        overdue = state != State.WORKING and (asked_at or started_at or now) <= given_up
        if state == State.APPROVED or submission in at_work or overdue:
            kept += 1
    return kept
