from allauth.socialaccount.providers.openid_connect import views as oidc
from django.contrib.auth.decorators import login_not_required
from django.urls import include, path, re_path
from django.views.decorators.csrf import ensure_csrf_cookie
from drf_spectacular.views import SpectacularJSONAPIView

from webapp.config.pages import page
from webapp.operations.status_views import health, ready

API_APPS = (
    "centers",
    "studies",
    "jobs",
    "slides",
    "annotations",
    "detectors",
    "screening",
    "harvesting",
    "intake",
    "worklists",
    "operations",
)

urlpatterns = [
    *(path("api/", include(f"webapp.{app}.urls")) for app in API_APPS),
    path("healthz", health),
    path("readyz", ready),
    path("oidc/<provider_id>/login/", oidc.login, name="openid_connect_login"),
    path("oidc/<provider_id>/login/callback/", oidc.callback, name="openid_connect_callback"),
    path("api/schema", SpectacularJSONAPIView.as_view()),
    # login_not_required marks the function that it is given, so it gets a wrapper of its own.
    re_path(r"^(?:sign-in|welcome)$", login_not_required(ensure_csrf_cookie(page))),
    re_path(r"^(?!api/|assets/)", page),
]
