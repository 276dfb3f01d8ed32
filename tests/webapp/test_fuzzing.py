"""Schemathesis against the OpenAPI schema, as a site admin, with real ids so that requests get past the lookups."""

import os

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from drf_spectacular.generators import SchemaGenerator
from hypothesis import HealthCheck, Phase, given, settings, strategies
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error

from tests.webapp.conftest import signed_in
from webapp.centers.models import User
from webapp.centers.throttling import RequestRate

CSRF = "c" * 32
schemathesis.serializer.alias("application/offset+octet-stream", "application/octet-stream")


@pytest.fixture
def in_one_transaction():
    """So that what each operation changes can be rolled back."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.mark.parametrize(
    "examples", [4, pytest.param(int(os.environ.get("LAMINA_FUZZ", "60")), marks=pytest.mark.long)]
)
def test_no_request_is_a_server_error(ids, entry, in_one_transaction, monkeypatch, examples):
    monkeypatch.setattr(RequestRate, "THROTTLE_RATES", {"user": None})
    schema = schemathesis.openapi.from_dict(
        schemathesis.core.transforms.deepclone(SchemaGenerator().get_schema(public=True))
    )
    schema.app, failures, operations = get_wsgi_application(), [], [each.ok() for each in schema.get_all_operations()]
    client = signed_in(User.objects.create_superuser("root", center=entry.center))
    cookies = {"sessionid": client.session.session_key, "csrftoken": CSRF}

    def fuzz(operation):
        @settings(max_examples=examples, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(strategies.one_of([operation.as_strategy(mode) for mode in GenerationMode]), strategies.integers(0, 7))
        def send(case, turn):
            if turn < 7:
                case.path_parameters = {name: str(ids[name]) for name in case.path_parameters}
            case.cookies = {}
            case.headers.pop("Authorization", None)
            response = case.call(
                base_url="http://localhost", app=schema.app, cookies=cookies, headers={"X-CSRFToken": CSRF}
            )
            case.validate_response(response, checks=[not_a_server_error])

        send()

    for operation in operations:
        with transaction.atomic():
            try:
                fuzz(operation)
            except BaseException as failure:
                failures.append(f"{operation.label}: {failure!r} {getattr(failure, '__notes__', '')}"[:1500])
            transaction.set_rollback(True)
    assert len(operations) > 130
    assert not failures, "\n\n".join(failures)
