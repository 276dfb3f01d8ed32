"""Signing in through a center's own OpenID Connect provider. It makes no accounts, and speaks for that center alone."""

from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp
from django.http import HttpRequest, HttpResponseRedirect

from webapp.centers import signing_in
from webapp.centers.audit import record
from webapp.centers.keys import unsealed
from webapp.centers.models import Center, User


def _leave_for(path: str) -> NoReturn:
    raise ImmediateHttpResponse(HttpResponseRedirect(path))


class CenterProviders(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def list_apps(self, request: HttpRequest, provider: str | None = None, client_id: str | None = None) -> list[Any]:
        return [
            SocialApp(
                provider="openid_connect",
                provider_id=center.slug,
                name=center.name,
                client_id=center.oidc_client_id,
                secret=unsealed(center.oidc_secret),
                settings={"server_url": center.oidc_issuer, "oauth_pkce_enabled": True},
            )
            for center in Center.objects.exclude(oidc_issuer="")
            if provider in (None, "openid_connect", center.slug)
        ]

    def on_authentication_error(self, request: HttpRequest, *args: Any, **kwargs: Any) -> NoReturn:
        _leave_for("/sign-in?problem=provider")

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> NoReturn:
        center, subject = Center.objects.get(slug=sociallogin.account.provider), sociallogin.account.uid
        people = center.people.filter(is_active=True)
        person = people.filter(oidc_subject=subject).first()
        if person is None and (person := _newcomer(request, people, sociallogin)):
            User.objects.filter(pk=person.pk).update(oidc_subject=subject)
            record(person, "hospital sign-in linked")
        if person is None:
            signing_in.record_failure(request, None, "hospital")
            _leave_for("/sign-in?problem=account")
        signing_in.begin(request, person, "hospital")
        _leave_for(sociallogin.state.get("next") or "/")


def _newcomer(request: HttpRequest, people: Any, sociallogin: Any) -> User | None:
    """Whoever has just asked to be linked, or else the one person whose e-mail address the provider has verified."""
    if request.session.pop("links_provider", False):
        found = list(people.filter(pk=request.user.pk))
    else:
        verified = [address.email.lower() for address in sociallogin.email_addresses if address.verified]
        found = list(people.filter(email__iexact=verified[0], oidc_subject="", is_superuser=False)) if verified else []
    return found[0] if len(found) == 1 else None
