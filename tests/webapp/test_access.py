import copy
import io
import re
import shutil
import time
import zipfile

import pytest
from django.db import transaction
from django.test import Client, RequestFactory
from django.urls import URLResolver, get_resolver
from rest_framework.test import APIClient

from ml.slides.opening import open_slide
from tests.slides import pink, square
from tests.webapp.conftest import lamina, signed_in
from tests.webapp.permissions import ALLOWED
from webapp.annotations.assignments import assign
from webapp.annotations.editing import Change, save_changes
from webapp.annotations.models import Comparison, Duty, Thread
from webapp.centers.models import Center, User
from webapp.screening.models import Result
from webapp.slides import tiles
from webapp.slides.listing import add_to_study, save_slide
from webapp.slides.models import Shelf, Slide
from webapp.slides.services import shelve
from webapp.studies.models import Membership, Study

REFUSED = (403, 404)


def endpoints(patterns=None, prefix=""):
    """Every method of every API route, so that a new one cannot be missed."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from endpoints(pattern.url_patterns, route)
        elif route.startswith("api/"):
            view = pattern.callback.view_class
            yield from ((name, route) for name in ("get", "post", "put", "patch", "delete") if hasattr(view, name))
            yield from [("head", route)] * ("head" in vars(view))


def listed_as(method, route):
    return method, re.sub(r"<[^>]+>", "*", route.removeprefix("api/"))


@pytest.fixture
def ask(ids, study, entry, monkeypatch):
    """Each request is valid, so that only the access check can refuse it, and is rolled back."""
    monkeypatch.setattr(Result, "has_epithelium", True)
    monkeypatch.setattr(open_slide(entry.slide.file), "associated_names", ("label",))
    monkeypatch.setattr(open_slide(entry.slide.file), "associated_image", lambda _: pink(8, 8))
    shutil.copy((folder := Result.objects.get().folder) / "filter.tiff", folder / "epithelium.tiff")
    shelve(User.objects.get(username="admin"), [binned := Slide.objects.get(path__endswith="p3-clear.svs")], Shelf.BIN)
    query = {"halvings": 0, "left": 0, "top": 0, "side": 9, "center": "north"}
    body = {
        "name": "x", "slug": "x", "username": "stranger", "role": "admin", "protocol_source": study.protocol.source,
        "centers": ["north"], "center": "north", "slides": [entry.slide_id], "duty": "annotate",
        "usernames": ["annotator"],
        "approvals_needed": 1, "tie_breaker": None, "is_single_reader": False, "screens_arrivals": True, "up_to": 1,
        "action": "request_changes", "versions": {ids["key"]: 1}, "comment": "x", "is_resolved": True,
        "judgement": "unsure",
        "is_shared": True, "trains_for_others": True, "path": "",
    }  # fmt: skip
    by_id = {"center": entry.center_id}
    special = {
        "/path$": {"path": entry.slide.path},
        "bin/restore|bin/purge": {"slides": [binned.pk]},
        "people|audit|imports$|worklist|screenings|>/slides$": by_id,
    }

    def ask(client, method, route, changes=None):
        path = "/" + re.sub(r"<\w+:(\w+)>", lambda match: str((ids | (changes or {}))[match[1]]), route)
        sent = query if method in ("get", "head") else body
        sent = sent | next((more for pattern, more in special.items() if re.search(pattern, route)), {})
        cookies = copy.deepcopy(client.cookies)
        with transaction.atomic():
            response = getattr(client, method)(path, sent)
            response.whole = response.getvalue()
            transaction.set_rollback(True)
        client.cookies = cookies
        return response

    return ask


@pytest.fixture
def everyone(clients, study):
    """The outsider is an admin both of another center and of another study; the center admin is in no study."""
    (anonymous := APIClient()).default_format = "json"
    outsider = User.objects.create_user("outsider", center=Center.objects.get(slug="south"), is_center_admin=True)
    Study.objects.create(slug="other", protocol=study.protocol).memberships.create(user=outsider, role="admin")
    return {name: clients[name] for name in ("annotator", "reviewer", "admin", "visitor")} | {
        "anonymous": anonymous,
        "outsider": signed_in(outsider),
        "center admin": signed_in(User.objects.create_user("lead", center=study.centers.get(), is_center_admin=True)),
        "site admin": signed_in(User.objects.create_superuser("root")),
    }


def test_every_route_is_listed():
    assert {listed_as(*endpoint) for endpoint in endpoints()} == set(ALLOWED)
    outside = [str(each.pattern) for each in get_resolver().url_patterns if not str(each.pattern).startswith("api/")]
    assert [re.search(r"\w+", route)[0] for route in outside] == ["healthz", "readyz", "oidc", "oidc", "sign", "api"]


def test_each_endpoint_admits_exactly_those_listed(ask, everyone):
    wrong = {}
    for endpoint in sorted(endpoints(), key=lambda endpoint: "purge" in endpoint[1]):  # files are not rolled back
        answers = {name: ask(client, *endpoint) for name, client in everyone.items()}
        admitted = {name for name, answer in answers.items() if answer.status_code not in REFUSED}
        if admitted != ALLOWED[listed_as(*endpoint)]:
            wrong[listed_as(*endpoint)] = admitted ^ ALLOWED[listed_as(*endpoint)]
        for name, answer in answers.items():
            told = answer.whole + str(answer.headers).encode()
            assert name not in ("visitor", "outsider", "site admin") or not re.search(rb"MRN-|p0-lesion", told), (
                endpoint
            )
            assert (
                name not in ("outsider", "anonymous")
                or not re.search(rb"(?i)north|\btrial|Carcinoma\W+Ben", told)
                or endpoint[1] == "api/schema"
            ), endpoint
    assert wrong == {}


def test_ids_within_a_request_open_nothing_of_another_study(ask, everyone, ids, study):
    """In their own study, the outsider names the first one's slides, center, threads and people."""
    own, outsider = {"study_id": Study.objects.get(slug="other").pk}, everyone["outsider"]
    for method, route in (endpoint for endpoint in endpoints() if "<int:study_id>" in endpoint[1]):
        answer = ask(outsider, method, route, own)
        assert not re.search(rb"NORTH-|MRN|\"count\":[1-9]|\"(open|unscreened|waiting|has)\":[1-9]", answer.whole), (
            route
        )
        names_a_thing = route.count("<") > 1 or re.search("bin|changes|assignments|screenings|rollback", route)
        assert answer.status_code >= 400 or not names_a_thing, route
    Study.objects.get(slug="other").centers.add(south := Center.objects.get(slug="south"))
    sharing = {"is_shared": True, "slides": [ids["slide_id"]]}
    assert outsider.post(f"/api/centers/{south.pk}/studies/{own['study_id']}/slides", sharing).status_code == 404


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
        if method == "get" and route not in ("api/schema", "api/session/code") and not route.endswith("/file"):
            response = ask(reader, method, route)
            assert not re.search(secrets, response.whole), route
            assert response.status_code in (403, 404) or not re.search("results/|history|readings", route), route
    for query in ("view=positive", "order=score", "search=telltale"):
        assert entry.slide_id not in [
            row["slide"]["id"] for row in reader.get(f"{root}/slides?{query}").json()["results"]
        ]
    for path in (f"{root}/slides/{entry.slide_id}", f"/api/studies/{other.pk}/slides/{entry.slide_id}"):
        assert reader.get(f"{path}/annotations").json()["annotations"] == []
        assert b"7.25," not in reader.get(f"{path}/export?with_unsettled=true").content
    exported = zipfile.ZipFile(io.BytesIO(reader.get(f"{root}/export?with_unsettled=true").getvalue()))
    assert (sum(name.endswith(".geojson") for name in exported.namelist()), entry.name in str(exported.namelist())) == (
        8,
        False,
    )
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
