from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from ml.errors import InvalidInput
from webapp.centers import second_factor, services, tokens
from webapp.centers.api import View
from webapp.centers.models import User
from webapp.centers.serializers import (
    CenterSerializer,
    LinkSerializer,
    ManagedCenterSerializer,
    NotificationSerializer,
    PersonChangeSerializer,
    PersonSerializer,
    ReadUpToSerializer,
)


class CentersView(View):
    @extend_schema(responses=ManagedCenterSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Those that you manage."""
        return Response(ManagedCenterSerializer(services.managed_centers(self.user), many=True).data)

    @extend_schema(request=CenterSerializer, responses={201: CenterSerializer})
    def post(self, request: Request) -> Response:
        center = services.create_center(self.user, **self.body(CenterSerializer))
        return Response(CenterSerializer(center).data, 201)


class CenterView(View):
    @extend_schema(request=ManagedCenterSerializer, responses=ManagedCenterSerializer)
    def put(self, request: Request, center_id: int) -> Response:
        """What is left out stays as it is. The short name cannot change, because pseudonyms carry it."""
        center = get_object_or_404(services.managed_centers(self.user), pk=center_id)
        services.change_center(self.user, center, self.body(ManagedCenterSerializer))
        return Response(ManagedCenterSerializer(center).data)


class PeopleView(View):
    @extend_schema(responses=PersonSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(PersonSerializer(services.managed_people(self.user).order_by("username"), many=True).data)

    @extend_schema(request=PersonSerializer, responses={201: PersonSerializer})
    def post(self, request: Request) -> Response:
        services.managed_centers(self.user)  # before validation tells which centers exist
        person = services.create_person(self.user, **self.body(PersonSerializer))
        return Response(PersonSerializer(person).data, 201)


class ManagedPersonView(View):
    def person(self, person_id: int) -> User:
        return get_object_or_404(services.managed_people(self.user), pk=person_id)


class PersonView(ManagedPersonView):
    @extend_schema(request=PersonChangeSerializer, responses=PersonSerializer)
    def patch(self, request: Request, person_id: int) -> Response:
        person = self.person(person_id)
        services.change_person(self.user, person, self.body(PersonChangeSerializer, partial=True))
        return Response(PersonSerializer(person).data)


class PersonLinkView(ManagedPersonView):
    @extend_schema(request=None, responses={201: LinkSerializer})
    def post(self, request: Request, person_id: int) -> Response:
        """A one-time link with which the person sets their password."""
        return Response({"path": services.invite(self.user, self.person(person_id))}, 201)


class PersonSecondFactorView(ManagedPersonView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, person_id: int) -> Response:
        """For someone who has lost their phone."""
        if (person := self.person(person_id)) == self.user:
            raise InvalidInput("Remove your own under Your account, with a code.")
        second_factor.remove(self.user, person)
        return Response(status=204)


class PersonTokensView(ManagedPersonView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, person_id: int) -> Response:
        """Revoke all of the person's API tokens."""
        tokens.revoke(self.user, self.person(person_id).tokens.all())
        return Response(status=204)


class NotificationsView(View):
    @extend_schema(responses=NotificationSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your latest 50."""
        return Response(NotificationSerializer(self.user.notifications.order_by("-id")[:50], many=True).data)

    @extend_schema(request=ReadUpToSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        self.user.notifications.filter(pk__lte=self.body(ReadUpToSerializer)["read_up_to"]).update(is_read=True)
        return Response(status=204)
