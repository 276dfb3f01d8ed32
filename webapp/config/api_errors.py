"""Every API error as {"detail": a sentence for the user}."""

import logging
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.db import DatabaseError, IntegrityError, InterfaceError, OperationalError
from django.http import Http404
from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from ml.disk import DISK_FULL, is_full
from ml.errors import DiskFull, LaminaError, UnreadableRegion, UnreadableSlide
from webapp.centers.errors import Conflict, NotAllowed, TooLarge

STATUSES = {NotAllowed: 403, Conflict: 409, UnreadableSlide: 409, UnreadableRegion: 409, TooLarge: 413, DiskFull: 507}

logger = logging.getLogger(__name__)


def answer_error(error: Exception, context: dict[str, Any]) -> Response | None:
    match error:
        case LaminaError():
            return Response({"detail": str(error)}, STATUSES.get(type(error), 400))
        case ValidationError():
            return Response({"detail": _sentences(error.detail)}, 400)
        case RequestDataTooBig():
            return Response({"detail": "The request is larger than 10 MB."}, 413)
        case OverflowError():
            return Response({"detail": "A number in this request is too large."}, 400)
        case Http404():
            return Response({"detail": "This does not exist, or you have no access to it."}, 404)
        case OSError() | DatabaseError() if is_full(settings.LAMINA_HOME):
            return Response({"detail": DISK_FULL}, 507)
        case OperationalError() | InterfaceError():
            logger.exception("The database failed")
            return Response({"detail": "The database is not answering. Try again in a moment."}, 503)
        case IntegrityError():
            logger.exception("Two changes collided")
            return Response({"detail": "Someone else changed this at the same moment. Try again."}, 409)
    return exception_handler(error, context)


def _sentences(detail: Any) -> str:
    if isinstance(detail, dict):
        return " ".join(
            _sentences(value) if field == "non_field_errors" else f"{field}: {_sentences(value)}"
            for field, value in detail.items()
        )
    return " ".join(map(_sentences, detail)) if isinstance(detail, list) else str(detail)
