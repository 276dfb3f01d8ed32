from django.contrib.auth.models import AbstractUser
from django.db import models

DEFAULT_IDLE_MINUTES = 60


class Center(models.Model):
    """A hospital or laboratory."""

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=200)
    requires_second_factor = models.BooleanField(default=False)
    idle_minutes = models.PositiveSmallIntegerField(default=DEFAULT_IDLE_MINUTES)
    oidc_issuer = models.CharField(max_length=500, blank=True)
    oidc_client_id = models.CharField(max_length=190, blank=True)
    oidc_secret = models.TextField(blank=True)  # sealed

    class Meta:
        ordering = ("slug",)

    @property
    def sign_in_path(self) -> str:
        return f"/oidc/{self.slug}/login/"


class User(AbstractUser):
    """A person. `is_superuser` makes a site admin, who is an admin of every study."""

    name = models.CharField(max_length=200, blank=True)
    center = models.ForeignKey(Center, models.PROTECT, null=True, blank=True, related_name="people")
    is_center_admin = models.BooleanField(default=False)
    totp_key = models.TextField(blank=True)  # sealed
    totp_period = models.BigIntegerField(default=0)  # of the last code used, so that none serves twice
    oidc_subject = models.CharField(max_length=255, blank=True)  # at their center's provider
    link_to_mail = models.CharField(max_length=20, blank=True)  # "invitation" or "reset", until it is sent

    @property
    def must_set_up_second_factor(self) -> bool:
        return bool(not self.totp_key and self.center and self.center.requires_second_factor)

    @property
    def display_name(self) -> str:
        return self.name or self.username


class WelcomeLink(models.Model):
    """A one-time link that sets a person's password or, with no person, creates the first site admin."""

    token_hash = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, null=True)
    expires_at = models.DateTimeField()


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    token_hash = models.CharField(max_length=64, unique=True)
    is_for_metrics = models.BooleanField(default=False)  # and for nothing else
    expires_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True)


class Notification(models.Model):
    """Names slides by pseudonym, and holds nothing that a person typed about one, as it may go out by e-mail."""

    user = models.ForeignKey(User, models.CASCADE, related_name="notifications")
    text = models.TextField()
    path = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)
    is_read = models.BooleanField(default=False)
    mail_after = models.DateTimeField(null=True, db_index=True)  # None once mailed, and where it will not be


class AuditEvent(models.Model):
    """Who did what. No actor means the operator at the command line."""

    at = models.DateTimeField(auto_now_add=True, db_index=True)
    actor = models.ForeignKey(User, models.PROTECT, null=True)
    action = models.CharField(max_length=50)
    details = models.JSONField()
    # Who may read it. These are plain numbers, as the trail outlives what it is about.
    actor_center_id = models.BigIntegerField(null=True)
    center_id = models.BigIntegerField(null=True)
    study_id = models.BigIntegerField(null=True)
    slide_id = models.BigIntegerField(null=True)

    class Meta:
        indexes = (models.Index(fields=["slide_id", "actor", "at"]),)
