"""What a center controls and can see: sharing, and the audit trail."""

import logging

import pytest
from django.db import DatabaseError, connection

from tests.webapp.conftest import lamina, run_jobs, signed_in
from webapp.centers.append_only import guard, unguard
from webapp.centers.models import AuditEvent, Center, User
from webapp.config.logs import Discreet
from webapp.detectors import training
from webapp.detectors.promotion import active_models, promote
from webapp.jobs.models import Job
from webapp.slides.listing import save_slide
from webapp.studies.models import Study


@pytest.fixture
def lead(entry):
    return signed_in(User.objects.create_user("lead", center=entry.center, is_center_admin=True))


@pytest.fixture
def sharing(entry):
    return f"/api/centers/{entry.center_id}/studies/{entry.study_id}"


def test_withdrawing_hides_a_slide_and_lists_the_models(lead, sharing, master, entry, admin, study, cohort):
    def seen():
        paths = (
            f"/api/slides/{entry.slide_id}/thumbnail.jpeg",
            f"/api/studies/{study.pk}/slides/{entry.slide_id}/annotations",
        )
        return [admin.get(path).status_code for path in paths], admin.get(f"/api/studies/{study.pk}/slides").json()[
            "count"
        ]

    state = lead.post(f"{sharing}/slides", {"is_shared": False, "slides": [entry.slide_id]}).json()
    assert [(each["id"], each["withdrawn_slides"]) for each in state["affected_models"]] == [(master.pk, 1)]
    save_slide(entry.slide)
    assert "has withdrawn" in lamina("import", cohort / "manifest.csv", "--study", "trial")[2]
    assert (seen(), "withdrawn" in admin.get("/api/notifications").json()[0]["text"]) == (([404, 404], 9), True)
    assert "withdrawn" in admin.get(f"/api/models/{master.pk}/promotion", {"center": "north"}).text
    assert (lead.post(f"{sharing}/slides", {"is_shared": True}).json()["affected_models"], seen()) == (
        [],
        ([200, 200], 10),
    )


def test_a_center_shares_one_slide_with_another_study(lead, entry, study):
    (other := Study.objects.create(slug="other", protocol=study.protocol)).centers.add(entry.center)
    lead.post(
        f"/api/centers/{entry.center_id}/studies/{other.pk}/slides", {"is_shared": True, "slides": [entry.slide_id]}
    )
    assert other.study_slides.get().slide == entry.slide


def test_a_training_makes_no_model_from_slides_withdrawn_meanwhile(lead, sharing, admin, study, model, monkeypatch):
    def withdrawing(*_):
        lead.post(f"{sharing}/slides", {"is_shared": False})
        return model.facts

    monkeypatch.setattr(training.find_detector("patch-classifier"), "train", withdrawing)
    job = admin.post(f"/api/studies/{study.pk}/models", {"centers": ["north"]}).json()
    run_jobs()
    assert ("withdrawn" in Job.objects.get(pk=job["id"]).error, study.trained_models.count()) == (True, 1)


def test_a_center_can_keep_its_models_to_itself(lead, sharing, master, admin, study, south, cohort, tmp_path):
    lamina("import", south / "manifest.csv", "--study", "trial", "--approved", "--exhaustive")
    for center in Center.objects.all():
        promote(None, master, center, "To try it")
    assert lead.put(f"{sharing}/consent", {"trains_for_others": False}).json()["affected_models"][0]["is_confined"]
    place = f"/api/models/{master.pk}"
    refused = [
        admin.get(f"{place}/file"),
        admin.post(f"/api/studies/{study.pk}/models", {"centers": ["north", "south"]}),
        *(
            admin.post(f"{place}/{use}", {"center": "south", "reason": "x"})
            for use in ("calibrations", "evaluations", "surveys", "promotion")
        ),
    ]
    assert ({each.status_code for each in refused}, len(active_models(study))) == ({403}, 1)
    assert admin.post(f"{place}/screenings", {}).json()["title"].startswith("Screen 10 slides")
    screened, _, _ = lamina(
        "screen", south / "s0-lesion.svs", cohort / "p0-lesion.svs", "--model", master.pk, "--out", tmp_path
    )
    assert [each["call"] for each in screened] == ["unassessable", "positive"]


def test_each_center_reads_its_own_trail(lead, entry, clients, people, at):
    for _ in range(2):
        clients["visitor"].get(f"/api/slides/{entry.slide_id}/image_files/11/1_1.jpeg")
    clients["annotator"].get(f"/api/studies/{entry.study_id}/slides/{entry.slide_id}/export")
    signed_in(User.objects.create_superuser("root")).post("/api/people", {"username": "+1", "center": entry.center_id})
    for name in ("annotator", "visitor", "MRN-0"):
        clients["stranger"].post("/api/session", {"username": name, "password": "wrong"})
    User.objects.filter(username="visitor").update(is_center_admin=True)

    def found(client, search):
        return [
            (each["actor"], each["action"], each["slide"] or each["person"])
            for each in client.get("/api/audit", {"search": search}).json()
        ]

    viewed = ("visitor", "slide viewed", entry.name)
    assert found(lead, f"{entry.name.lower()} visitor") == found(clients["visitor"], entry.name) == [viewed]
    assert (found(lead, "exported"), found(lead, "failed")) == (
        [("annotator", "outlines exported", entry.name)],
        [("", "sign-in failed", "annotator")],
    )
    exported = lead.get("/api/audit.csv").getvalue().decode()
    assert (",'+1," in exported, "MRN" in exported + str(list(AuditEvent.objects.values()))) == (True, False)


def test_the_database_refuses_to_change_the_trail(study):
    guard(connection)
    try:
        for change in (AuditEvent.objects.all().delete, lambda: AuditEvent.objects.update(action="x")):
            with pytest.raises(DatabaseError, match="append-only"):
                change()
    finally:
        unguard(connection)


@pytest.mark.parametrize("logger", ["webapp.jobs", "celery.app.trace"])
def test_logs_hold_no_file_name_query_or_password(logger):
    name = "MRN" + "-1"
    try:
        raise KeyError(f"/archive/{name}.svs")
    except KeyError as error:
        failure = logging.makeLogRecord(
            {
                "name": logger,
                "msg": "Failed" if "webapp" in logger else repr(error),
                "exc_info": (KeyError, error, error.__traceback__),
            }
        )
    plain = logging.makeLogRecord({"msg": f"GET /slides?search={name} redis://:{name}@host"})
    written = Discreet().format(failure) + Discreet().format(plain)
    assert (name in written, "KeyError" in written, __file__ in written) == (False, True, True)
