"""Second factors, idleness, tokens, password resets and a center's own admins."""

import base64
import re
import time
from datetime import timedelta

import pytest
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.core import mail
from django.utils import timezone
from rest_framework.test import APIClient

from tests.webapp.conftest import signed_in
from webapp.centers.models import ApiToken, Center, User
from webapp.centers.throttling import RequestRate
from webapp.centers.welcome import issue_link, mail_links

PASSWORD = "a long password"


@pytest.fixture
def reader():
    return User.objects.create_user(
        "reader", "reader@example.org", PASSWORD, center=Center.objects.create(slug="north")
    )


@pytest.fixture
def later(monkeypatch):
    def later(seconds):
        now = time.time() + seconds
        monkeypatch.setattr(time, "time", lambda: now)

    return later


def signing_in(password=PASSWORD):
    (client := APIClient()).default_format = "json"
    return client, client.post("/api/session", {"username": "reader", "password": password}).json()


def give_code(client, key):
    return client.post(
        "/api/session/code", {"code": TOTP(base64.b32decode(key), 6, SHA1(), 30).generate(time.time()).decode()}
    )


def with_token(token):
    return APIClient(headers={"Authorization": f"Bearer {token}"})


def test_a_center_can_require_a_second_factor(reader, later):
    earlier, _ = signing_in()
    token = earlier.post("/api/account/tokens", {"name": "script"}).json()["token"]
    Center.objects.update(requires_second_factor=True)
    assert [each.get("/api/studies").status_code for each in (earlier, with_token(token))] == [403, 403]

    client, state = signing_in()
    assert (state["person"], state["second_factor"], client.get("/api/studies").status_code) == (None, "set_up", 403)
    key = client.get("/api/session/code").json()["key"]
    assert give_code(client, key).json()["person"]["has_second_factor"]
    assert key not in User.objects.get().totp_key

    client, state = signing_in()
    assert (state["second_factor"], client.get("/api/session/code").status_code) == ("code", 409)
    assert give_code(client, key).status_code == 400  # it has been used
    later(30)
    assert (give_code(client, key).status_code, client.get("/api/studies").status_code) == (200, 200)

    link = {"token": issue_link(reader).split("#")[1], "username": "reader", "password": PASSWORD}
    client = APIClient()
    assert client.post("/api/welcome", link, "json").json()["second_factor"] == "code"
    assert [client.post("/api/session/code", {"code": "000000"}, "json").status_code for _ in range(8)][-1] == 429


def test_polling_does_not_keep_an_idle_person_signed_in(reader, later):
    (idle, _), (busy, _) = signing_in(), signing_in()
    seen = []
    for minutes in (25, 50, 75):
        later(25 * 60)
        seen.append(
            [
                client.get("/api/notifications", headers={"X-Idle-Seconds": str(60 * since)}).status_code
                for client, since in ((idle, minutes), (busy, 1))
            ]
        )
    assert seen == [[200, 200], [200, 200], [403, 200]]


def test_a_token_is_hashed_expires_and_can_be_revoked(reader):
    client = signed_in(reader)
    first, second = (client.post("/api/account/tokens", {"name": name, "days": 2}).json()["token"] for name in "ab")
    assert first not in str(list(ApiToken.objects.values()))
    assert [with_token(first).get(path).status_code for path in ("/api/studies", "/api/account/tokens")] == [200, 403]
    client.delete(f"/api/account/tokens/{ApiToken.objects.get(name='a').pk}")
    assert [with_token(each).get("/api/studies").status_code for each in (first, second)] == [403, 200]
    ApiToken.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert with_token(second).get("/api/studies").status_code == 403


def test_a_token_for_metrics_opens_nothing_else():
    made = signed_in(User.objects.create_superuser("root")).post(
        "/api/account/tokens", {"name": "a", "is_for_metrics": True}
    )
    client = with_token(made.json()["token"])
    assert (
        'lamina_up{part="database"} 1.0' in client.get("/api/metrics").text,
        client.get("/api/people").status_code,
    ) == (True, 403)


def test_resetting_and_changing_a_password(reader, settings):
    settings.EMAIL_HOST, (elsewhere, _) = "mail.example.org", signing_in()
    for name in ("nobody", "Reader@example.org"):
        assert APIClient().post("/api/password-reset", {"name": name}, "json").status_code == 204
    for _ in range(2):
        mail_links()
    (sent,) = mail.outbox
    link = {"token": re.search(r"/welcome#(\S+)", sent.body)[1], "username": "x", "password": "another password"}
    assert [APIClient().post("/api/welcome", link, "json").status_code for _ in range(2)] == [200, 400]
    client, _ = signing_in("another password")
    changes = [
        client.put("/api/account/password", {"present": each, "new": PASSWORD}) for each in ("x", "another password")
    ]
    assert [each.status_code for each in (*changes, client.get("/api/studies"), elsewhere.get("/api/studies"))] == [
        400,
        204,
        200,
        403,
    ]


def test_a_centers_admin_manages_only_that_center(reader):
    south = Center.objects.create(slug="south")
    others = [
        User.objects.create_user("far", center=south),
        User.objects.create_superuser("root", center=reader.center),
    ]
    admin = signed_in(User.objects.create_user("lead", center=reader.center, is_center_admin=True))
    assert admin.post("/api/people", {"username": "new"}).json()["center"] == reader.center_id
    assert [person["username"] for person in admin.get("/api/people").json()] == ["lead", "new", "reader"]
    refused = [
        *(admin.post(f"/api/people/{person.pk}/link") for person in others),
        *(
            admin.patch(f"/api/people/{reader.pk}", body)
            for body in ({"is_site_admin": True}, {"center": south.pk}, {"center": None})
        ),
        admin.post("/api/people", {"username": "x", "center": south.pk}),
        admin.put(f"/api/centers/{south.pk}", {"name": "x"}),
        admin.put(f"/api/centers/{reader.center_id}", {"name": "x", "oidc_issuer": "https://example.org"}),
    ]
    assert {each.status_code for each in refused} == {403, 404}


def test_too_many_requests_are_refused(reader, monkeypatch):
    monkeypatch.setattr(RequestRate, "THROTTLE_RATES", {"user": "3/min"})
    client = signed_in(reader)
    assert [client.get("/api/studies").status_code for _ in range(4)] == [200, 200, 200, 429]
