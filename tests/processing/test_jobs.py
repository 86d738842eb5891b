from datetime import timedelta

import pytest
from django.utils import timezone

from processing import jobs
from processing.core.errors import InputError
from processing.models import Job
from tests.factories import make_study

calls = []


def note(target):
    calls.append(target)


def crash(target):
    calls.append(target)
    raise RuntimeError("boom")


def refuse(target):
    raise InputError("That is no video.")


def ask_again(target):
    calls.append(target)
    if len(calls) == 1:
        job = Job.objects.get()
        jobs.enqueue(job.study, job.task, target, job.label)
        assert not jobs.run(job.pk)  # not beside the run that is going on


@pytest.fixture
def queue(db):
    calls.clear()
    study = make_study()
    return lambda function: jobs.enqueue(study, f"{__name__}.{function.__name__}", 7, "Try it")


def later():
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    jobs.run_due()
    return Job.objects.get()


def test_a_job_runs_once_however_often_it_is_queued_or_delivered(queue):
    queue(note)
    job = queue(note)
    assert [jobs.run(job.pk), jobs.run(job.pk)] == [True, False]
    assert (calls, later().state) == ([7], "done")


def test_a_job_queued_while_it_runs_runs_again_afterwards(queue):
    queue(ask_again)
    assert (later().state, calls) == ("done", [7, 7])


def test_a_job_that_always_fails_stops_and_shows_its_error(queue):
    queue(crash)
    assert [later().state for _ in range(4)] == ["queued", "queued", "failed", "failed"]
    assert (len(calls), later().error) == (3, "RuntimeError: boom")
    jobs.retry(Job.objects.get())
    assert (later().state, len(calls)) == ("queued", 4)


def test_bad_input_is_not_tried_again(queue):
    queue(refuse)
    assert (later().state, later().error) == ("failed", "That is no video.")


@pytest.mark.parametrize(("attempts", "state"), [(1, "done"), (3, "failed")])
def test_a_killed_job_waits_for_its_lease_and_has_a_limit(queue, attempts, state):
    job = queue(note)
    Job.objects.update(state="running", attempts=attempts, due_at=timezone.now() + timedelta(minutes=1))
    assert not jobs.run(job.pk)
    assert later().state == state
