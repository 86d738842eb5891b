"""Every refusal is {"code": ..., "message": ...}. A 5xx or a 429 means: try again later."""

import logging
from typing import Any

from django.db import InterfaceError, OperationalError
from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from collector.errors import Refusal

log = logging.getLogger(__name__)


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refusal):
        return Response(
            {"code": error.code, "message": str(error)}, 400 if error.code == "malformed" else 409
        )
    if isinstance(error, ValidationError):
        return Response({"code": "malformed", "message": error.detail}, 400)
    if isinstance(error, OperationalError | InterfaceError):
        log.error("The database failed, so nothing was acknowledged: %s", error)
        return Response({"code": "unavailable", "message": "Nothing was stored. Try again."}, 503)
    if response := exception_handler(error, context):
        response.data = {"code": response.data["detail"].code, "message": response.data["detail"]}
    return response
