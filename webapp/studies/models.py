from django.db import models

from webapp.centers.models import Center, User
from webapp.studies.protocol_format import ProtocolRules, parse_protocol


class Protocol(models.Model):
    """One version of a protocol file. It never changes."""

    name = models.CharField(max_length=100)
    version = models.PositiveIntegerField()
    source = models.TextField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["name", "version"], name="one_protocol_a_version"),)

    @property
    def rules(self) -> ProtocolRules:
        return parse_protocol(self.source)


class Study(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=200)
    protocol = models.ForeignKey(Protocol, models.PROTECT)
    centers = models.ManyToManyField(Center, related_name="studies")
    # Models that learnt from their slides may be used only there.
    confining_centers = models.ManyToManyField(Center, related_name="confining_studies")
    approvals_needed = models.PositiveSmallIntegerField(default=1)
    tie_breaker = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")  # none: any admin
    is_single_reader = models.BooleanField(default=False)  # so people may approve their own work
    screens_arrivals = models.BooleanField(default=False)

    class Meta:
        ordering = ("slug",)


class Role(models.TextChoices):
    """Each role may do all that those above it may."""

    ANNOTATOR = "annotator"
    REVIEWER = "reviewer"
    ADMIN = "admin"


class Membership(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["study", "user"], name="one_role_a_study"),)
