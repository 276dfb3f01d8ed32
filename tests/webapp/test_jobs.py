import time
from datetime import timedelta

import pytest
from django.conf import settings as real_settings
from django.utils import timezone
from django.utils.module_loading import import_string

from ml.errors import InvalidInput
from webapp.jobs import services
from webapp.jobs.models import Job
from webapp.jobs.running import ClaimLost, claim
from webapp.jobs.sweeping import MOST_ATTEMPTS, sweep


def save_a_line(run):
    with run.saving():
        run.log("saved")
    return {"done": True}


def refuse(run):
    raise InvalidInput("Too few.")


def crash(run):
    raise KeyError("/archive/MRN-1.svs")


def cancel_midway(run):
    services.cancel(None, run.job)
    for _ in range(200):
        time.sleep(0.05)
        run.advance(0.5, "Working")
    run.log("never noticed")


@pytest.fixture
def nudges(monkeypatch):
    sent = []
    monkeypatch.setattr(services, "wake", sent.append)
    return sent


@pytest.fixture
def submit(study, settings, nudges):
    def submit(work):
        settings.JOB_KINDS = {"trial": ("training", f"{__name__}.{work.__name__}")}
        return services.submit(None, study, "trial", "Trial", {})

    return submit


def fall_silent():
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))
    sweep()


def test_every_kind_of_job_imports():
    assert all(callable(import_string(work)) for _, work in real_settings.JOB_KINDS.values())


def test_a_job_is_claimed_once(submit, nudges):
    job = submit(save_a_line)
    run = claim(job.pk)
    assert nudges == ["training"]
    assert claim(job.pk) is None
    run.execute()
    job.refresh_from_db()
    assert (job.state, job.result, run.scratch.exists()) == ("succeeded", {"done": True}, False)
    assert claim(job.pk) is None


def test_a_worker_that_was_given_up_on_saves_nothing(submit):
    job = submit(save_a_line)
    stale = claim(job.pk)
    sweep()
    assert claim(job.pk) is None
    fall_silent()
    second = claim(job.pk)
    with pytest.raises(ClaimLost):
        save_a_line(stale)
    stale.execute()
    assert Job.objects.get().state == "running"
    second.execute()
    assert (Job.objects.get().state, job.log.filter(message="saved").count()) == ("succeeded", 1)


def test_a_job_that_keeps_killing_its_worker_is_stopped(submit):
    job = submit(save_a_line)
    for _ in range(MOST_ATTEMPTS):
        assert claim(job.pk)
        fall_silent()
    assert Job.objects.get().state == "failed"


def test_a_lost_message_is_sent_again(submit, nudges):
    submit(save_a_line)
    Job.objects.update(nudged_at=timezone.now() - timedelta(minutes=5))
    sweep()
    sweep()
    assert nudges == ["training"] * 2


def test_cancelling_stops_the_work(submit):
    job = submit(cancel_midway)
    claim(job.pk).execute()
    assert (Job.objects.get().state, job.log.count()) == ("cancelled", 0)


@pytest.mark.parametrize(("work", "error"), [(refuse, "Too few."), (crash, "Unexpected KeyError.")])
def test_a_failure_gives_its_reason_but_no_path(submit, work, error):
    claim(submit(work).pk).execute()
    job = Job.objects.get()
    assert (job.state, job.error.startswith(error), "MRN" in job.error) == ("failed", True, False)


def test_time_left():
    now = timezone.now()
    job = Job(state="running", progress=0.25, started_at=now, heartbeat_at=now + timedelta(seconds=30))
    assert job.seconds_left == 90
