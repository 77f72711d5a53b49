"""Every failure as OpenAI's error object, so that one client handles them all."""

import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from krpds.errors import KrpdsError, Unavailable

_log = logging.getLogger(__name__)


class Problem(BaseModel):
    message: str
    type: str
    param: str | None
    code: str


class ErrorBody(BaseModel):
    error: Problem


class ApiError(Exception):
    """A request that is answered with an error."""

    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        param: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.param, self.headers = status, code, param, headers

    def response(self) -> Response:
        kind = "server_error" if self.status >= 500 else "invalid_request_error"
        message = str(self).encode(errors="backslashreplace").decode()
        body = ErrorBody(error=Problem(message=message, type=kind, param=self.param, code=self.code))
        return Response(body.model_dump_json(), self.status, self.headers, "application/json")


def add_error_handlers(app: FastAPI) -> None:
    async def handle(_: Request, error: Exception) -> Response:
        return _as_api_error(error).response()

    for kind in (ApiError, KrpdsError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, handle)


def _as_api_error(error: Exception) -> ApiError:
    if isinstance(error, ApiError):
        return error
    if isinstance(error, Unavailable):
        _log.warning("%s", error)
        message = "the database gave no answer; the server's log gives the cause"
        return ApiError(503, "database_unavailable", message, headers={"Retry-After": "1"})
    if isinstance(error, KrpdsError):
        return ApiError(400, "invalid_value", str(error))
    cause = error.__cause__  # FastAPI wraps what the JSON parser raised
    if isinstance(cause, RecursionError):
        return ApiError(400, "invalid_json", "the body's JSON is nested too deeply")
    if isinstance(cause, ValueError):
        return ApiError(400, "invalid_json", f"the body is not valid JSON: {cause}")
    if isinstance(error, HTTPException):
        code = HTTPStatus(error.status_code).name.lower()
        return ApiError(error.status_code, code, error.detail, headers=error.headers)
    assert isinstance(error, RequestValidationError)
    first = error.errors()[0]
    param = ".".join(map(str, first["loc"][1:])) or None
    message = f"{param}: {first['msg']}" if param else "the body must be a JSON object"
    return ApiError(400, "invalid_value", message, param)
