import io
import json
import shutil
from dataclasses import asdict, replace
from types import SimpleNamespace

import pytest
from django.core.cache import caches
from django.core.management import call_command
from django.db import connection
from rest_framework.test import APIClient

from ml.detectors.card import ModelCard
from tests.slides import PROTOCOL_FILE, square
from tests.webapp.bench import Bench
from webapp.annotations.models import Comparison
from webapp.annotations.stages import sum_up
from webapp.centers import tokens
from webapp.centers.append_only import unguard
from webapp.centers.models import Center, User
from webapp.detectors.models import TrainedModel, TrainingSlide
from webapp.intake import uploads
from webapp.intake.models import Import
from webapp.jobs.models import Job, JobState
from webapp.jobs.running import claim_first
from webapp.screening.models import REGION_FIELDS, Finding, Result
from webapp.slides import tiles
from webapp.studies.models import Membership, Role, Study


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """Each test ends by emptying every table, the audit trail too."""
    with django_db_blocker.unblock():
        unguard(connection)


@pytest.fixture(autouse=True)
def home(settings, tmp_path, transactional_db):
    """Real transactions, because jobs beat from a thread of their own."""
    settings.LAMINA_HOME = tmp_path / "home"
    settings.LAMINA_HOME.mkdir()
    call_command("createcachetable")
    tiles._grants.clear()
    for cache in caches.all():
        cache.clear()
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


@pytest.fixture
def ids(study, entry, model, people, tmp_path):
    """Of one of each thing that an address can name."""
    lamina("screen", entry.slide.path, "--model", model.pk, "--out", tmp_path)
    upload = uploads.begin(people["admin"], study, "p0-lesion.svs", 9, "")
    batch = Import.objects.create(job=model.job, center=entry.center, request={})
    thread = entry.threads.create(opener=people["admin"], spot_px=[1, 1])
    Comparison.objects.create(study_slide=entry, areas={}, answers={})
    lamina("evaluate", model.pk, "--center", "north")
    spots = [{"slide": entry.slide_id, "box_px": [7.25, 0, 9, 9], "score": 1}]
    seen = {"slides": 1, "shift": 0, "samples": spots, "known_samples": spots, "regions": spots}
    survey = model.surveys.create(center=entry.center, job=model.job, **seen)
    model.evaluations.update(errors=[spots[0] | {"is_miss": True, "fate": "scored"}])
    finding = Finding.objects.first()
    region = {name: getattr(finding, name) for name in REGION_FIELDS} | {"geometry": square(7.25, 0, 9)}
    tokens.issue(people["admin"], "script", 1, False)
    return {
        "token_id": people["admin"].tokens.get().pk,
        "finding_id": finding.pk, "candidate_id": entry.candidates.create(model=model, **region).pk,
        "survey_id": survey.pk, "evaluation_id": model.evaluations.get().pk,
        "upload_id": upload.pk, "import_id": batch.pk, "number": 0,
        "study_id": study.pk, "slide_id": entry.slide_id, "key": entry.annotations.first().key,
        "thread_id": thread.pk, "model_id": model.pk, "job_id": model.job_id,
        "result_id": Result.objects.get().pk, "person_id": people["stranger"].pk,
        "center_id": entry.slide.case.center_id,
        "level": 11, "column": 1, "row": 1,
    }  # fmt: skip
