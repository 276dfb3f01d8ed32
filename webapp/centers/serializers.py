import re
from typing import Any

from django.contrib.auth.validators import UnicodeUsernameValidator
from rest_framework import serializers

from webapp.centers.api import id_field
from webapp.centers.models import ApiToken, Center, Notification, User
from webapp.centers.tokens import MOST_DAYS


class CenterSerializer(serializers.ModelSerializer[Center]):
    slug = serializers.CharField(max_length=50)

    class Meta:
        model = Center
        fields = ("id", "slug", "name")


class ManagedCenterSerializer(serializers.ModelSerializer[Center]):
    idle_minutes = serializers.IntegerField(min_value=5, max_value=720, required=False)
    oidc_secret = serializers.CharField(max_length=1000, write_only=True, required=False)

    class Meta:
        model = Center
        fields = (
            "id",
            "slug",
            "name",
            "requires_second_factor",
            "idle_minutes",
            "oidc_issuer",
            "oidc_client_id",
            "oidc_secret",
        )
        read_only_fields = ("slug",)

    def validate_oidc_issuer(self, issuer: str) -> str:
        if issuer and not re.fullmatch(
            r"(https://[\w.-]+|http://(127\.0\.0\.1|localhost))(:\d{1,5})?(/[!-~]*)?", issuer
        ):
            raise serializers.ValidationError("It must be an address that starts with https://.")
        return issuer.rstrip("/")


class PersonChangeSerializer(serializers.ModelSerializer[User]):
    is_site_admin = serializers.BooleanField(source="is_superuser", required=False)

    class Meta:
        model = User
        fields: tuple[str, ...] = ("name", "email", "center", "is_site_admin", "is_center_admin", "is_active")


class PersonSerializer(PersonChangeSerializer):
    username = serializers.CharField(max_length=150, validators=[UnicodeUsernameValidator()])
    display_name = serializers.CharField(read_only=True)
    has_password = serializers.BooleanField(source="has_usable_password", read_only=True)
    has_second_factor = serializers.BooleanField(source="totp_key", read_only=True)
    is_linked = serializers.BooleanField(source="oidc_subject", read_only=True, help_text="To their center's provider.")

    class Meta(PersonChangeSerializer.Meta):
        fields = (
            "id",
            "username",
            "display_name",
            "has_password",
            "has_second_factor",
            "is_linked",
            *PersonChangeSerializer.Meta.fields,
        )


class ProviderSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(help_text="The center's.")
    name = serializers.CharField()
    path = serializers.CharField(source="sign_in_path")


class SessionSerializer(serializers.Serializer[Any]):
    person = PersonSerializer(allow_null=True)
    second_factor = serializers.ChoiceField(["code", "set_up"], allow_null=True, help_text="What signing in waits for.")
    providers = ProviderSerializer(many=True)
    sends_mail = serializers.BooleanField()


class CodeSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(max_length=20)


class OfferedKeySerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    qr_code = serializers.CharField(help_text="A data URL.")


class ResetSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=254, help_text="A username or an e-mail address.")


class PasswordChangeSerializer(serializers.Serializer[Any]):
    present = serializers.CharField(max_length=1000, trim_whitespace=False)
    new = serializers.CharField(max_length=1000, trim_whitespace=False)


class ApiTokenSerializer(serializers.ModelSerializer[ApiToken]):
    class Meta:
        model = ApiToken
        fields = read_only_fields = ("id", "name", "is_for_metrics", "expires_at", "used_at")


class NewTokenSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100)
    days = serializers.IntegerField(min_value=1, max_value=MOST_DAYS, default=30)
    is_for_metrics = serializers.BooleanField(default=False, help_text="And for nothing else.")


class SignInSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(max_length=150)
    password = serializers.CharField(max_length=1000, trim_whitespace=False)


class TokenSerializer(serializers.Serializer[Any]):
    token = serializers.CharField(max_length=100)


class WelcomeSerializer(TokenSerializer, SignInSerializer):
    pass


class InviteeSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(allow_null=True, help_text="Null when the link creates the first site admin.")


class LinkSerializer(serializers.Serializer[Any]):
    path = serializers.CharField()


class NotificationSerializer(serializers.ModelSerializer[Notification]):
    class Meta:
        model = Notification
        fields = read_only_fields = ("id", "text", "path", "created_at", "is_read")


class ReadUpToSerializer(serializers.Serializer[Any]):
    read_up_to = id_field(help_text="The id of the newest that you saw.")
