"""The one HTML page, which loads the frontend."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe


@require_safe
@never_cache
def page(request: HttpRequest) -> HttpResponse:
    html = (settings.FRONTEND_BUILD / "index.html").read_text(encoding="utf-8")
    return HttpResponse(html.replace("STYLE_NONCE", request.META["STYLE_NONCE"]))
