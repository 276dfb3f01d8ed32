"""Signing in and out: the only views of the API that are open to everyone."""

from allauth.account.adapter import get_adapter
from django.conf import settings
from django.contrib.auth import logout
from django.core.exceptions import ValidationError
from django.middleware.csrf import get_token
from drf_spectacular.utils import extend_schema
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import Throttled
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from ml.errors import InvalidInput
from webapp.centers import second_factor, serializers, signing_in, welcome
from webapp.centers.api import View
from webapp.centers.audit import record
from webapp.centers.authentication import ActiveSession
from webapp.centers.errors import Conflict, NotAllowed
from webapp.centers.models import Center, User


class AnyoneOnThisSite(BasePermission):
    """DRF checks the CSRF token only once someone is signed in."""

    def has_permission(self, request: Request, view: APIView) -> bool:
        SessionAuthentication().enforce_csrf(request)
        return True


class OpenView(View):
    authentication_classes = (ActiveSession,)
    permission_classes = (AnyoneOnThisSite,)

    @property
    def person(self) -> User | None:
        return user if isinstance(user := self.request._request.user, User) else None

    def state(self) -> Response:
        halfway = signing_in.halfway_in(self.request._request)
        state = {
            "person": self.person,
            "second_factor": halfway and ("code" if halfway.totp_key else "set_up"),
            "providers": Center.objects.exclude(oidc_issuer=""),
            "sends_mail": bool(settings.EMAIL_HOST),
        }
        return Response(serializers.SessionSerializer(state).data)


class SessionView(OpenView):
    serializer_class = serializers.SessionSerializer

    def get(self, request: Request) -> Response:
        """Who is signed in. Also sets the CSRF cookie."""
        get_token(request._request)
        return self.state()

    @extend_schema(request=serializers.SignInSerializer)
    def post(self, request: Request) -> Response:
        """Sign in. Where the answer asks for a second factor, go on at /api/session/code."""
        typed = self.body(serializers.SignInSerializer)
        try:
            user = get_adapter().authenticate(request._request, **typed)
        except ValidationError as error:
            raise Throttled(detail=error.messages[0]) from error
        if user is None or not user.is_active:
            signing_in.record_failure(
                request._request, User.objects.filter(username__iexact=typed["username"]).first(), "password"
            )
            raise InvalidInput("The username or password is wrong.")
        signing_in.begin(request._request, user, "password")
        return self.state()

    def delete(self, request: Request) -> Response:
        """Sign out."""
        if self.person:
            record(self.person, "signed out")
        logout(request._request)
        return Response(status=204)


class CodeView(OpenView):
    @property
    def owner(self) -> User:
        if person := self.person or signing_in.halfway_in(self.request._request):
            return person
        raise NotAllowed("That took too long. Sign in again.")

    @extend_schema(responses=serializers.OfferedKeySerializer)
    def get(self, request: Request) -> Response:
        """A key for an authenticator app, for someone who has none yet."""
        if (owner := self.owner).totp_key:
            raise Conflict("You have a second factor already.")
        key = signing_in.offered_key(request._request)
        return Response({"key": key, "qr_code": second_factor.qr_code(key, owner)})

    @extend_schema(request=serializers.CodeSerializer, responses=serializers.SessionSerializer)
    def post(self, request: Request) -> Response:
        """Give the app's code, to end signing in or to set the app up."""
        signing_in.give_code(request._request, self.owner, **self.body(serializers.CodeSerializer))
        return self.state()


class PasswordResetView(OpenView):
    @extend_schema(request=serializers.ResetSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Ask for a link by e-mail. The answer is the same whether or not there is such a person."""
        name = self.body(serializers.ResetSerializer)["name"]
        signing_in.limit_rate(request._request, "reset_password", name.lower())
        welcome.ask_for_reset(name)
        return Response(status=204)


class WelcomeCheckView(OpenView):
    @extend_schema(request=serializers.TokenSerializer, responses=serializers.InviteeSerializer)
    def post(self, request: Request) -> Response:
        """Whom a welcome link is for."""
        link = welcome.find_link(self.body(serializers.TokenSerializer)["token"])
        return Response({"username": link.user.username if link.user else None})


class WelcomeView(OpenView):
    @extend_schema(request=serializers.WelcomeSerializer, responses=serializers.SessionSerializer)
    def post(self, request: Request) -> Response:
        """Use up a welcome link: set the password and sign in."""
        signing_in.begin(request._request, welcome.accept_link(**self.body(serializers.WelcomeSerializer)), "link")
        return self.state()
