"""Headers that hold a browser to Lamina's own scripts and styles, and keep answers out of its cache."""

import secrets
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src 'self' data: blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def middleware(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def with_policy(request: HttpRequest) -> HttpResponse:
        request.META["STYLE_NONCE"] = nonce = secrets.token_urlsafe(16)  # the component library writes its theme inline
        response = get_response(request)
        response["Content-Security-Policy"] = POLICY.format(nonce=nonce)
        response.setdefault("Cache-Control", "no-store")
        return response

    return with_policy
