"""Centers and people, which site admins manage, and each center's admins for their own.

No actor means the operator at the command line.
"""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import slugify

from ml.errors import InvalidInput
from webapp.centers.audit import record
from webapp.centers.errors import NotAllowed
from webapp.centers.keys import sealed, unsealed
from webapp.centers.models import Center, User
from webapp.centers.welcome import issue_link


def require_site_admin(actor: User | None) -> None:
    if actor is not None and not actor.is_superuser:
        raise NotAllowed("Only a site admin can do this.")


def short_name(name: str) -> str:
    """The form in which a center's or study's name is matched, whatever its case and spacing."""
    slug = slugify(name, allow_unicode=True)
    if not 0 < len(slug) <= 50:
        raise InvalidInput(f"“{name}” cannot be a short name: use 1 to 50 letters and digits.")
    return slug


@transaction.atomic
def create_center(actor: User | None, slug: str, name: str) -> Center:
    require_site_admin(actor)
    center, is_new = Center.objects.get_or_create(slug=short_name(slug), defaults={"name": name})
    if not is_new:
        raise InvalidInput(f"There is already a center “{center.slug}”.")
    record(actor, "center created", center=center.pk)
    return center


def managed_centers(actor: User) -> QuerySet[Center]:
    if not (actor.is_superuser or (actor.is_center_admin and actor.center_id)):
        raise NotAllowed("Only a center's admin, or a site admin, can do this.")
    return Center.objects.all() if actor.is_superuser else Center.objects.filter(pk=actor.center_id or 0)


def managed_people(actor: User) -> QuerySet[User]:
    """A center's admin who could give a site admin a new password would be one."""
    centers = managed_centers(actor)
    return User.objects.all() if actor.is_superuser else User.objects.filter(center__in=centers, is_superuser=False)


@transaction.atomic
def change_center(actor: User, center: Center, changes: dict[str, Any]) -> None:
    if any(field.startswith("oidc") for field in changes):
        require_site_admin(actor)  # the server will call that address
        if changes.get("oidc_issuer", center.oidc_issuer) != center.oidc_issuer:
            center.people.update(oidc_subject="")
            changes.setdefault("oidc_secret", "")  # the old provider's must not be sent to the new one
    if changes.get("requires_second_factor") and actor.center == center and not actor.totp_key:
        raise InvalidInput("Set up your own second factor first, under Your account.")
    for field, value in changes.items():
        setattr(center, field, sealed(value) if field == "oidc_secret" else value)
    if center.oidc_issuer and not (center.oidc_client_id and center.oidc_secret and unsealed(center.oidc_secret)):
        raise InvalidInput("A provider needs its client ID and secret.")
    center.save()
    record(
        actor,
        "center changed",
        center=center.pk,
        **{field: changes[field] for field in changes if field != "oidc_secret"},
    )


def _require_within_center(actor: User | None, fields: dict[str, Any]) -> None:
    if actor and (fields.get("is_superuser") or fields.get("center", actor.center) != actor.center):
        require_site_admin(actor)


@transaction.atomic
def create_person(actor: User | None, username: str, **fields: Any) -> User:
    """A person who cannot sign in until they follow a welcome link."""
    if actor and not actor.is_superuser:
        fields.setdefault("center", managed_centers(actor).get())
    _require_within_center(actor, fields)
    if User.objects.filter(username__iexact=username).exists():
        raise InvalidInput(f"The username “{username}” is taken.")
    person = User.objects.create_user(username.lower(), **fields)
    record(actor, "person created", **_standing(person))
    return person


def _standing(person: User) -> dict[str, Any]:
    rights = {"site_admin": person.is_superuser, "center_admin": person.is_center_admin, "active": person.is_active}
    return {"person": person.pk, "center": person.center_id, **rights}


@transaction.atomic
def change_person(actor: User, person: User, changes: dict[str, Any]) -> User:
    _require_within_center(actor, changes)
    if changes.get("center", person.center) != person.center:
        record(actor, "person left the center", person=person.pk, center=person.center_id)
        changes = {"is_center_admin": False, **changes, "oidc_subject": ""}
    for field, value in changes.items():
        setattr(person, field, value)
    if person == actor and not (
        person.is_active and (person.is_superuser if actor.is_superuser else person.is_center_admin)
    ):
        raise InvalidInput("You cannot take away your own access. Ask another admin.")
    person.save(update_fields=list(changes))
    record(actor, "person changed", fields=sorted(changes), **_standing(person))
    return person


@transaction.atomic
def invite(actor: User, person: User) -> str:
    """They also get a link by e-mail, where that is set up."""
    if settings.EMAIL_HOST and person.email and person.is_active:
        User.objects.filter(pk=person.pk).update(link_to_mail="reset" if person.last_login else "invitation")
    record(actor, "welcome link issued", person=person.pk, center=person.center_id)
    return issue_link(person)
