from pathlib import Path

from django.db import transaction

from ml.errors import InvalidInput
from webapp.centers.audit import record
from webapp.centers.models import Center, User
from webapp.centers.services import create_center, require_site_admin, short_name
from webapp.studies.access import has_role, require_role, role_in
from webapp.studies.models import Membership, Protocol, Role, Study
from webapp.studies.protocol_format import parse_protocol


def built_in_protocols() -> dict[str, str]:
    """Their texts, by short name."""
    return {
        file.stem: file.read_text(encoding="utf-8")
        for file in sorted(Path(__file__).with_name("protocols").glob("*.toml"))
    }


@transaction.atomic
def add_center(actor: User, study: Study, slug: str, name: str) -> Center:
    """A new center, or the existing one of that short name."""
    require_site_admin(actor)
    center = Center.objects.filter(slug=short_name(slug)).first() or create_center(actor, slug, name)
    study.centers.add(center)
    record(actor, "center joined", study=study.pk, joined=center.slug)
    return center


def store_protocol(source: str) -> Protocol:
    """The stored version that says the same, or else a new version."""
    rules = parse_protocol(source)
    versions = list(Protocol.objects.filter(name=rules.name))
    same = next((version for version in versions if version.rules == rules), None)
    return same or Protocol.objects.create(name=rules.name, version=len(versions) + 1, source=source)


@transaction.atomic
def create_study(actor: User | None, name: str, protocol_source: str) -> Study:
    require_site_admin(actor)
    if Study.objects.filter(slug=short_name(name)).exists():
        raise InvalidInput(f"There is already a study “{short_name(name)}”.")
    study = Study.objects.create(slug=short_name(name), name=name, protocol=store_protocol(protocol_source))
    record(actor, "study created", study=study.pk, protocol=study.protocol_id)
    return study


@transaction.atomic
def revise_protocol(actor: User | None, study: Study, protocol_source: str) -> None:
    """Move to another version, in which every agreed outline keeps its meaning."""
    require_role(actor, study, Role.ADMIN)
    protocol = store_protocol(protocol_source)
    if protocol == study.protocol:
        return
    kept = {(label.name, label.tissue_class) for label in protocol.rules.labels}
    for label in study.protocol.rules.labels:
        if (label.name, label.tissue_class) not in kept:
            raise InvalidInput(
                f"This protocol drops or regroups “{label.name}”, which would change what the outlines of "
                f"the study “{study.slug}” mean. Use it in a new study."
            )
    study.protocol = protocol
    study.save(update_fields=["protocol"])
    record(actor, "protocol revised", study=study.pk, protocol=protocol.pk)


@transaction.atomic
def set_role(actor: User | None, study: Study, username: str, role: Role | None) -> None:
    """Give a person a role, or with None remove them."""
    require_role(actor, study, Role.ADMIN)
    person = User.objects.filter(username__iexact=username).first()
    if person is None:
        raise InvalidInput(f"Nobody has the username “{username}”. A site admin can add them.")
    if person == actor and not person.is_superuser and role != Role.ADMIN:
        raise InvalidInput("You cannot take away your own admin role. Ask another admin.")
    if role is None:
        Membership.objects.filter(study=study, user=person).delete()
    else:
        Membership.objects.update_or_create(study=study, user=person, defaults={"role": role})
    if not has_role(role_in(person, study), Role.REVIEWER):
        Study.objects.filter(pk=study.pk, tie_breaker=person).update(tie_breaker=None)
    record(actor, "role set", study=study.pk, person=person.pk, role=role)


def member_named(study: Study, username: str, role: Role) -> User:
    person = User.objects.filter(username__iexact=username, is_active=True).first()
    if person is None or not has_role(role_in(person, study), role):
        raise InvalidInput(f"“{username}” is not a member of the study with the {role} role.")
    return person


@transaction.atomic
def set_review_rules(
    actor: User, study: Study, approvals_needed: int, tie_breaker: str | None, is_single_reader: bool
) -> None:
    """What is already agreed stays so."""
    require_role(actor, study, Role.ADMIN)
    if is_single_reader and approvals_needed > 1:
        raise InvalidInput("A single-reader study needs one approval.")
    study.approvals_needed, study.is_single_reader = approvals_needed, is_single_reader
    study.tie_breaker = member_named(study, tie_breaker, Role.REVIEWER) if tie_breaker else None
    study.save(update_fields=["approvals_needed", "tie_breaker", "is_single_reader"])
    rules = {"approvals": approvals_needed, "tie_breaker": study.tie_breaker_id, "single_reader": is_single_reader}
    record(actor, "review rules set", study=study.pk, **rules)


def study_named(name: str) -> Study:
    if study := Study.objects.filter(slug=short_name(name)).first():
        return study
    known = ", ".join(Study.objects.values_list("slug", flat=True)) or "none yet"
    raise InvalidInput(f"There is no study “{name}”. Studies: {known}.")


def center_named(study: Study, name: str) -> Center:
    if center := study.centers.filter(slug=short_name(name)).first():
        return center
    known = ", ".join(study.centers.values_list("slug", flat=True)) or "none yet"
    raise InvalidInput(f"The study “{study.slug}” has no center “{name}”. Its centers: {known}.")
