"""This module turns an error into a response that names its cause."""

from collections.abc import Mapping

from starlette.exceptions import HTTPException
from starlette.responses import Response

from kbstore.errors import InputError
from kbstore.http.bodies import json_response

REFUSED = HTTPException, InputError, RecursionError
"""A request can cause these. Any other error is a bug."""
CODES = {
    400: "The body is no JSON object in UTF-8, is nested too deeply, or has NaN, a number out of range, "
    "half a surrogate pair or a key given twice.",
    401: "The token is missing or wrong.",
    403: "The `Host` or `Origin` is foreign.",
    404: "There is no such base, revision or route.",
    405: "The route takes another method.",
    413: "The body or the batch is too large.",
    422: "A field, attribute or value is wrong, or an expression passes a limit.",
    503: "The revision is not loaded and the database is away, or the decision log cannot be written.",
}
"""This is what each code of a refusal means."""
_LONGEST = 1_000


def refusal(status: int, cause: str, headers: Mapping[str, str] | None = None) -> Response:
    """A cause may quote the request, so it is cut short, and made fit to encode."""
    if len(cause) > _LONGEST:
        cause = f"{cause[: _LONGEST // 2]} ... {cause[-_LONGEST // 2 :]}"
    return json_response({"error": cause.encode(errors="backslashreplace").decode()}, status, headers)


async def explain(_: object, error: Exception) -> Response:
    match error:
        case HTTPException(status_code=404 | 405) if error.detail in ("Not Found", "Method Not Allowed"):
            cause = f"{error.detail.lower()}: /openapi.json lists the routes and their methods"
            return refusal(error.status_code, cause, error.headers)
        case HTTPException():
            return refusal(error.status_code, error.detail, error.headers)
        case InputError():
            return refusal(422, str(error))
        case RecursionError():
            return refusal(422, "the facts are nested too deeply for these rules")
    return refusal(500, "this is a bug in kbstore; the service's standard error has the details")
