"""A study's Overview, as lines of text."""

from collections.abc import Iterator

from django.utils import timezone

from collector.models import Study
from processing.jobs import queue
from processing.models import Job
from processing.operations.troubles import troubles
from processing.pay.ledger import is_held
from processing.pay.lists import urgent
from processing.pay.rules import pay_states
from processing.studies.coverage import coverage, needs
from processing.studies.funnel import Funnel, funnel
from processing.studies.opening import blockers, checklist, state_in_words
from salitrace.support.reporting import counted

_FAILURES_SHOWN = 5


def status(study: Study) -> str:
    flow = funnel(study)
    parts = (_heading(study), _progress(study, flow), _deadlines(study), _steps(flow), _work(study))
    paragraphs = ("\n".join(lines) for lines in parts)
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph)


def not_ready(study: Study) -> list[str]:
    """A line for each thing that the study needs before it admits anyone."""
    return [f"Not ready. {item.title}: {item.advice}" for item in blockers(checklist(study))]


def _heading(study: Study) -> Iterator[str]:
    yield f"Study {study} is {state_in_words(study)}. Its link is {study.link}"
    if study.simulated:
        yield "Simulated data: no real people took part."
    yield from not_ready(study)
    for trouble in troubles(study):
        yield f"Warning: {trouble.summary} {trouble.advice}"


def _progress(study: Study, flow: Funnel) -> Iterator[str]:
    have, totals = coverage(study), flow.totals
    need = needs(study, have, flow.kept_share)
    yield f"Views collected  {have.percent}%; {have.full_clips:,} of {len(have.views):,} clips are full"
    yield (
        f"Sessions         {totals['usable']:,} usable, {totals['pending']:,} pending, "
        f"{totals['excluded']:,} excluded, {totals['open']:,} under way"
    )
    views = counted(need.views, "view")
    if need.sessions is None:
        yield f"Still needed     {views}. Find out why no session is kept before you recruit more."
    else:
        sessions, money = counted(need.sessions, "session"), f"{need.money:,.2f} {study.currency}"
        yield f"Still needed     {sessions} for {views}, if {flow.kept_share:.0%} are kept"
        yield f"Money needed     {money} for {need.hours:,.1f} hours of assessors' time"


def _deadlines(study: Study) -> Iterator[str]:
    if is_held(study):
        yield "Pay is held since a restore. Release it on the Pay tab."
    due = urgent(pay_states(study), timezone.now())
    if due.to_return:
        yield (
            f"Return or reject {counted(len(due.to_return), 'submission')} on Prolific. "
            f"The first deadline is {due.to_return[0].deadline:%d %b, %H:%M} UTC."
        )
    if due.undecided:
        yield f"Decide on the pay of {counted(len(due.undecided), 'submission')}."


def _steps(flow: Funnel) -> Iterator[str]:
    if not flow.steps[0].count:
        yield "Nobody has arrived yet."
        return
    for step in flow.steps:
        yield f"{step.label:<17}{step.count:>6,}"
        for reason, count in step.why:
            yield f"{-count:>23,}  {reason}"


def _work(study: Study) -> Iterator[str]:
    waiting = study.jobs.filter(state__in=queue.UNFINISHED).count()
    failed = study.jobs.filter(state=Job.State.FAILED).order_by("-pk")
    yield f"Background work  {waiting:,} waiting or running, {failed.count():,} failed"
    for job in failed[:_FAILURES_SHOWN]:
        yield f"  {job.label}: {' '.join(job.error.split())[:400]}"
