import io
import re
import time
import zipfile

import pytest
from django.test import Client, RequestFactory
from django.urls import URLResolver, get_resolver
from rest_framework.test import APIClient

from tests.slides import square
from tests.webapp.conftest import lamina, signed_in
from webapp.annotations.assignments import assign
from webapp.annotations.editing import Change, save_changes
from webapp.annotations.models import Comparison, Duty, Thread
from webapp.centers.models import User
from webapp.intake import uploads
from webapp.intake.models import Import
from webapp.screening.models import REGION_FIELDS, Finding, Result
from webapp.slides import tiles
from webapp.slides.listing import add_to_study, save_slide
from webapp.slides.models import Slide
from webapp.studies.models import Membership, Study

QUERY = {"halvings": 0, "left": 0, "top": 0, "side": 9, "center": "north"}
OPEN = {"api/session", "api/welcome", "api/welcome/check"}
FOR_ANYONE_SIGNED_IN = {
    ("get", "api/studies"),
    ("get", "api/schema"),
    ("get", "api/protocols"),
    ("get", "api/notifications"),
    ("post", "api/notifications"),
}


def endpoints(patterns=None, prefix=""):
    """Every method of every API route, so that a new one cannot be missed."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from endpoints(pattern.url_patterns, route)
        elif route.startswith("api/") and route not in OPEN:
            view = pattern.callback.view_class
            yield from ((name, route) for name in ("get", "post", "put", "patch", "delete") if hasattr(view, name))
            yield from [("head", route)] * ("head" in vars(view))


@pytest.fixture
def ask(study, entry, model, people, tmp_path):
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
    ids = {
        "finding_id": finding.pk, "candidate_id": entry.candidates.create(model=model, **region).pk,
        "survey_id": survey.pk, "evaluation_id": model.evaluations.get().pk,
        "upload_id": upload.pk, "import_id": batch.pk, "number": 0,
        "study_id": study.pk, "slide_id": entry.slide_id, "key": entry.annotations.first().key,
        "thread_id": thread.pk, "model_id": model.pk, "job_id": model.job_id,
        "result_id": Result.objects.get().pk, "person_id": people["admin"].pk, "center_id": entry.slide.case.center_id,
        "level": 11, "column": 1, "row": 1,
    }  # fmt: skip
    # Valid for every endpoint, so that only the access check can refuse it.
    body = {
        "name": "x", "slug": "x", "username": "stranger", "role": "admin", "protocol_source": study.protocol.source,
        "centers": ["north"], "center": "north", "slides": [entry.slide_id], "duty": "annotate",
        "usernames": ["annotator"],
        "approvals_needed": 1, "tie_breaker": None, "screens_arrivals": True, "up_to": 1, "is_single_reader": False,
    }  # fmt: skip

    def ask(client, method, route):
        path = "/" + re.sub(r"<\w+:(\w+)>", lambda match: str(ids[match[1]]), route)
        return (
            getattr(client, method)(path, {} if route.endswith("/slides") else QUERY)
            if method in ("get", "head")
            else getattr(client, method)(path, body)
        )

    return ask


def test_nothing_is_open_to_the_anonymous(ask):
    (anonymous := APIClient()).default_format = "json"
    assert {ask(anonymous, *endpoint).status_code for endpoint in endpoints()} == {403}


def test_nothing_is_open_to_the_admin_of_another_study(ask, people, study):
    other = Study.objects.create(slug="other", name="Other", protocol=study.protocol)
    Membership.objects.create(study=other, user=people["stranger"], role="admin")
    client = signed_in(people["stranger"])
    allowed = {endpoint for endpoint in endpoints() if ask(client, *endpoint).status_code not in (403, 404)}
    assert allowed == FOR_ANYONE_SIGNED_IN
    assert [found["slug"] for found in client.get("/api/studies").json()] == ["other"]


def test_a_site_admin_reads_everything_but_no_patient_number(ask):
    client = signed_in(User.objects.create_superuser("root"))
    for endpoint in (endpoint for endpoint in endpoints() if endpoint[0] == "get"):
        response = ask(client, *endpoint)
        is_the_centers = re.search("identity|original|imports/", endpoint[1])
        is_absent = is_the_centers or "epithelium" in endpoint[1]
        assert response.status_code in ((403, 404) if is_absent else (200,)), endpoint
        assert not re.search(rb"MRN-|p0-lesion", response.getvalue() + str(response.headers).encode()), endpoint


@pytest.mark.parametrize("role", ["annotator", "reviewer"])
def test_only_admins_manage_train_and_screen(ask, clients, role):
    managing = [
        x
        for x in endpoints()
        if re.search("models|jobs|members|/protocol$|surveys|evaluations|people|centers|assignments|review-rules", x[1])
    ]
    assert len(managing) > 10
    assert {ask(clients[role], *endpoint).status_code for endpoint in managing} <= {403, 404}


@pytest.mark.parametrize("page", ["/", "/studies/1/slides/1", "/people"])
def test_pages_need_sign_in(page):
    assert Client().get(page).headers["Location"] == f"/sign-in?next={page}"


def test_patient_numbers_stay_in_their_center(study, clients):
    def search(who):
        return clients[who].get(f"/api/studies/{study.pk}/slides", {"search": "mrn-0"}).json()

    assert [row["slide"]["patient_number"] for row in search("annotator")["results"]] == ["MRN-0", "MRN-0"]
    assert search("visitor")["count"] == 0
    assert not re.search(r"MRN|\.svs", clients["visitor"].get(f"/api/studies/{study.pk}/slides").text)


def test_a_tile_grant_serves_one_session_and_slide_and_lapses(entry, clients, people, monkeypatch):
    def ahead_of_django(path, who):
        environ = (
            RequestFactory().get(path, headers={"Cookie": f"sessionid={clients[who].session.session_key}"}).environ
        )
        return b"".join(tiles.serving_granted_tiles(lambda *_: [])(environ, lambda *_: None))

    tile = f"/api/slides/{entry.slide_id}/image_files/11/1_1.jpeg"
    assert not ahead_of_django(tile, "annotator")
    assert clients["annotator"].get(tile).content == ahead_of_django(tile, "annotator")
    assert not ahead_of_django(tile, "stranger")
    assert not ahead_of_django(tile.replace(f"slides/{entry.slide_id}", f"slides/{entry.slide_id + 1}"), "annotator")
    assert clients["annotator"].get(tile.replace("1_1", "99_1")).status_code == 404

    people["annotator"].memberships.all().delete()
    later = time.monotonic() + 5
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert not ahead_of_django(tile, "annotator")
    assert clients["annotator"].get(tile).status_code == 404


def test_a_blind_reader_learns_nothing_by_any_route(ask, clients, study, entry, people):
    """The reader is an admin, who could otherwise see everything."""
    other = Study.objects.create(slug="other", name="Other", protocol=study.protocol)
    Membership.objects.create(study=other, user=people["admin"], role="admin")
    elsewhere = add_to_study(entry.slide, other)[0]
    Comparison.objects.all().delete()
    Slide.objects.filter(pk=entry.slide_id).update(diagnosis="TELLTALE")
    save_slide(Slide.objects.get(pk=entry.slide_id))
    Thread.objects.get().comments.create(author=people["reviewer"], text="TELLTALE")
    save_changes(None, elsewhere, [Change("a", 0, "Carcinoma", square(7.25, 0, 9))])
    save_changes(people["reviewer"], entry, [Change("a", 0, "Carcinoma", square(7.25, 0, 9))])
    assign(None, study, [entry], Duty.READ, ["admin", "annotator"], share=False)
    save_changes(people["annotator"], entry, [Change("a", 0, "Carcinoma", square(7.25, 0, 9), is_reading=True)])
    secrets = rb"TELLTALE|7\.25,|box_px|\"call\"|" + entry.annotations.first().key.encode()
    reader, root = clients["admin"], f"/api/studies/{study.pk}"

    for method, route in endpoints():
        if method == "get" and route != "api/schema" and not route.endswith("/file"):
            response = ask(reader, method, route)
            assert not re.search(secrets, response.getvalue()), route
            assert response.status_code in (403, 404) or not re.search("results/|history|readings", route), route
    for query in ("view=positive", "order=score", "search=telltale"):
        assert entry.slide_id not in [
            row["slide"]["id"] for row in reader.get(f"{root}/slides?{query}").json()["results"]
        ]
    for path in (f"{root}/slides/{entry.slide_id}", f"/api/studies/{other.pk}/slides/{entry.slide_id}"):
        assert reader.get(f"{path}/annotations").json()["annotations"] == []
        assert b"7.25," not in reader.get(f"{path}/export?with_unsettled=true").content
    exported = zipfile.ZipFile(io.BytesIO(reader.get(f"{root}/export?with_unsettled=true").getvalue()))
    assert (len(exported.namelist()), f"{entry.name}.geojson" in exported.namelist()) == (11, False)
    lifting = {"slides": [entry.slide_id], "duty": "read", "usernames": ["admin"]}
    assert reader.post(f"{root}/assignments/remove", lifting).status_code == 403


def test_only_admins_see_results_on_test_patients(study, model, clients, cohort, tmp_path):
    lamina("screen", cohort / "p4-lesion.svs", "--model", model.pk, "--out", tmp_path)
    result = Result.objects.get()
    for who, sees in (("reviewer", False), ("admin", True)):
        get = clients[who].get
        assert bool(get(f"/api/studies/{study.pk}/slides/{result.study_slide.slide_id}/results").json()) == sees
        assert get(f"/api/studies/{study.pk}/slides?view=positive").json()["count"] == sees
        assert any(row["result"] for row in get(f"/api/studies/{study.pk}/slides").json()["results"]) == sees
        assert (get(f"/api/results/{result.pk}/heatmap.png").status_code == 200) == sees
