"""Conversion of exceptions to error responses in the text-embeddings-inference format."""

import logging
import traceback
from collections.abc import Mapping

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from xentail.errors import InputError, TranslationError, XentailError
from xentail.server.schemas.responses import Error

logger = logging.getLogger(__name__)

_MAX_REPORTED_ERRORS = 5
_MAX_FIELD_NAME_LENGTH = 80
_ERROR_TYPES = {
    401: "Unauthorized",
    403: "Forbidden",
    424: "Backend",
    429: "Overloaded",
    500: "Backend",
    503: "Unhealthy",
}


class OverloadedError(HTTPException):
    """A 429 response with a Retry-After header."""

    def __init__(self, retry_after_seconds: int) -> None:
        message = f"The server is overloaded. Retry in {retry_after_seconds} s."
        super().__init__(429, message, {"Retry-After": str(retry_after_seconds)})


def create_error_response(error: Exception) -> JSONResponse:
    """Return the response for `error`. An unexpected exception is logged and gives status 500."""
    match error:
        case HTTPException(__cause__=RecursionError()):
            return _build_response(400, "The JSON body is nested too deeply.")
        case HTTPException(__cause__=UnicodeError()):
            return _build_response(400, "The request body is not valid UTF-8.")
        case HTTPException():
            return _build_response(error.status_code, error.detail, error.headers)
        case RequestValidationError():
            return _build_response(422, _format_validation_errors(error))
        case InputError():
            return _build_response(422, str(error))
        case TranslationError():
            return _build_response(424, str(error))
        case XentailError():
            return _build_response(503, str(error))
    # The exception's message is omitted because it may quote a user's text.
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("A request failed with %s at:\n%s", type(error).__name__, frames)
    return _build_response(500, "Internal server error. The server log has the stack trace.")


async def handle_error(request: Request, error: Exception) -> JSONResponse:
    """Call `create_error_response` as a Starlette exception handler."""
    return create_error_response(error)


def _build_response(
    status: int, message: str, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    # A message may quote an unpaired surrogate from the request, which UTF-8 cannot encode.
    message = message.encode(errors="backslashreplace").decode()
    body = Error(error=message, error_type=_ERROR_TYPES.get(status, "Validation"))
    return JSONResponse(body, status, headers)


def _format_validation_errors(error: RequestValidationError) -> str:
    messages = []
    for details in error.errors()[:_MAX_REPORTED_ERRORS]:
        location = ".".join(str(key)[:_MAX_FIELD_NAME_LENGTH] for key in details["loc"][1:])
        if details["type"] == "json_invalid":
            return f"The body is not valid JSON: {details['ctx']['error']} at character {location}."
        if isinstance(details.get("input"), bytes):
            return "The body must be JSON, with the header Content-Type: application/json."
        messages.append(f"{location or 'body'}: {details['msg'].removeprefix('Value error, ')}")
    return "; ".join(messages)
