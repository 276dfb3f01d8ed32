"""The base of every API view."""

from typing import Any

from django.utils.http import content_disposition_header
from rest_framework.generics import GenericAPIView
from rest_framework.pagination import PageNumberPagination
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.serializers import BaseSerializer, IntegerField, ListField

from webapp.centers.authentication import ActiveSession
from webapp.centers.errors import TooLarge
from webapp.centers.models import User


def box_field() -> ListField:
    return ListField(child=IntegerField(), help_text="Left, top, right and bottom, in level-0 pixels.")


def id_field(**options: Any) -> IntegerField:
    return IntegerField(min_value=1, max_value=2**63 - 1, **options)


class Pages(PageNumberPagination):
    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 500


class View(GenericAPIView[Any]):
    """A view for signed-in people."""

    @property
    def user(self) -> User:
        assert isinstance(self.request.user, User)
        return self.request.user

    def body(self, serializer: type[BaseSerializer[Any]], *, partial: bool = False) -> Any:
        """The request's validated JSON."""
        return _validated(serializer(data=self.request.data, partial=partial))

    def query(self, serializer: type[BaseSerializer[Any]]) -> Any:
        """The request's validated query string."""
        return _validated(serializer(data=self.request.query_params.dict()))


class SessionOnlyView(View):
    """A view that no API token opens."""

    authentication_classes = (ActiveSession,)


class FileView(View):
    """A view that answers with an image or a document, whatever the Accept header lists."""

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)


def as_download(name: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(True, name) or "", "Cache-Control": "no-store"}


class UploadingView(View):
    """A view that takes a file in a form, up to a stated size."""

    parser_classes = (MultiPartParser,)
    largest_bytes: int

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """Before the CSRF check, which reads the body."""
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > self.largest_bytes + 2**16:
            raise TooLarge(f"The file may be at most {self.largest_bytes // 2**20:,} MB.")
        super().initial(request, *args, **kwargs)


def _validated(serializer: BaseSerializer[Any]) -> Any:
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data
