"""A person's own ways of signing in. A token cannot change them, or it could outlive its expiry."""

from django.contrib.auth import update_session_auth_hash
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from ml.errors import InvalidInput
from webapp.centers import second_factor, serializers, signing_in, tokens
from webapp.centers.api import SessionOnlyView
from webapp.centers.errors import Conflict
from webapp.centers.welcome import set_password


class PasswordView(SessionOnlyView):
    @extend_schema(request=serializers.PasswordChangeSerializer, responses={204: None})
    def put(self, request: Request) -> Response:
        """This signs you out everywhere else."""
        typed = self.body(serializers.PasswordChangeSerializer)
        signing_in.limit_rate(request._request, "change_password", self.user.pk)
        if not self.user.check_password(typed["present"]):
            raise InvalidInput("Your present password is wrong.")
        set_password(self.user, typed["new"])
        update_session_auth_hash(request._request, self.user)
        return Response(status=204)


class SecondFactorRemovalView(SessionOnlyView):
    @extend_schema(request=serializers.CodeSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Where your center requires one, you are asked to set up a new one."""
        if not self.user.totp_key:
            raise Conflict("You have no second factor.")
        signing_in.give_code(request._request, self.user, **self.body(serializers.CodeSerializer))
        second_factor.remove(self.user, self.user)
        return Response(status=204)


class ProviderLinkView(SessionOnlyView):
    @extend_schema(request=None, responses=serializers.LinkSerializer)
    def post(self, request: Request) -> Response:
        """Where to go to link your account to the one that you have at your center's provider."""
        if not (self.user.center and self.user.center.oidc_issuer):
            raise Conflict("Your center has no sign-in provider.")
        request.session["links_provider"] = True
        return Response({"path": f"{self.user.center.sign_in_path}?next=/account"})


class TokensView(SessionOnlyView):
    @extend_schema(responses=serializers.ApiTokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(serializers.ApiTokenSerializer(self.user.tokens.order_by("id"), many=True).data)

    @extend_schema(request=serializers.NewTokenSerializer, responses={201: serializers.TokenSerializer})
    def post(self, request: Request) -> Response:
        """It is shown this once. Send it as `Authorization: Bearer …`."""
        return Response({"token": tokens.issue(self.user, **self.body(serializers.NewTokenSerializer))}, 201)


class TokenView(SessionOnlyView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, token_id: int) -> Response:
        get_object_or_404(own := self.user.tokens.filter(pk=token_id))
        tokens.revoke(self.user, own)
        return Response(status=204)
