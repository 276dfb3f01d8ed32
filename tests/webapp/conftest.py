import io
import json
import shutil
from dataclasses import asdict, replace
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from rest_framework.test import APIClient

from ml.detectors.card import ModelCard
from tests.slides import PROTOCOL_FILE
from tests.webapp.bench import Bench
from webapp.annotations.stages import sum_up
from webapp.centers.models import Center, User
from webapp.detectors.models import TrainedModel, TrainingSlide
from webapp.jobs.models import Job, JobState
from webapp.jobs.running import claim_first
from webapp.slides import tiles
from webapp.studies.models import Membership, Role, Study


@pytest.fixture(autouse=True)
def home(settings, tmp_path, transactional_db):
    """Real transactions, because jobs beat from a thread of their own."""
    settings.LAMINA_HOME = tmp_path / "home"
    settings.LAMINA_HOME.mkdir()
    call_command("createcachetable")
    tiles._grants.clear()
    return settings.LAMINA_HOME


def lamina(*arguments):
    """Run a command with --json; returns its value, its status and its errors."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    try:
        call_command(*map(str, arguments), "--json", stdout=out, stderr=err)
    except SystemExit as stopped:
        status = stopped.code
    return json.loads(out.getvalue()), status, err.getvalue()


def run_jobs():
    while run := claim_first(Job.objects.filter(state=JobState.QUEUED).exclude(queue="")):
        run.execute()


def done(response):
    """The result of the job that a request started."""
    assert response.status_code == 202, response.json()
    run_jobs()
    assert not Job.objects.filter(state="failed").values_list("error", flat=True)
    return Job.objects.get(pk=response.json()["id"]).result


def signed_in(user):
    client = APIClient()
    client.default_format = "json"
    client.force_login(user)
    return client


@pytest.fixture
def study(cohort):
    flags = ("--study", "trial", "--protocol", PROTOCOL_FILE, "--approved", "--exhaustive")
    assert lamina("import", cohort / "manifest.csv", *flags)[1] == 0
    return Study.objects.get()


@pytest.fixture
def people(study):
    """Someone of each role at the slides' center, a member from another center, and a stranger."""
    north, south = Center.objects.get(), Center.objects.create(slug="south", name="South")
    roles = {role.value: (role, north) for role in Role} | {
        "visitor": (Role.REVIEWER, south),
        "stranger": (None, north),
    }
    found = {}
    for name, (role, center) in roles.items():
        found[name] = User.objects.create_user(name, password="a long password", center=center)
        if role:
            Membership.objects.create(study=study, user=found[name], role=role)
    return found


@pytest.fixture
def clients(people):
    return {name: signed_in(person) for name, person in people.items()}


@pytest.fixture
def entry(study):
    """A training patient's slide with a lesion."""
    return study.study_slides.get(slide__path__endswith="p0-lesion.svs")


@pytest.fixture
def model(study, model_folder):
    job = Job.objects.create(kind="train", study=study, parameters={}, state=JobState.SUCCEEDED)
    card = asdict(ModelCard.load(model_folder))
    model = TrainedModel.objects.create(
        study=study, protocol=study.protocol, job=job, recipe="tiny", seed=0, card=card, fits={"north": "labels"}
    )
    shutil.copytree(model_folder, model.folder)
    return model


@pytest.fixture
def admin(clients):
    return clients["admin"]


@pytest.fixture
def master(model, study):
    """With the record of what it learnt from, and quick to calibrate."""
    for entry in study.study_slides.filter(is_test=False).select_related("slide__case"):
        use = "validation" if entry.slide.case.patient_number == "MRN-0" else "training"
        TrainingSlide.objects.create(model=model, slide=entry.slide, case=entry.slide.case, use=use)
    replace(model.facts, settings=model.facts.settings | {"least_steps": 80}).save(model.folder)
    return model


@pytest.fixture
def blank(study):
    """A slide on which nothing is marked."""
    entry = study.study_slides.get(slide__path__endswith="p1-lesion.svs")
    entry.annotations.all().delete()
    sum_up(None, entry)
    return entry


@pytest.fixture
def at(clients, blank):
    """Each person at the blank slide."""
    return SimpleNamespace(**{name: Bench(client, blank) for name, client in clients.items()})
