"""This module reads the JSON of a request within its limits, and writes that of a response."""

import json
import math
import re
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from typing import Any, NoReturn

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from kbstore import limits

_SURROGATE = re.compile("[\ud800-\udfff]")
_DIGITS = 308


async def read_body(request: Request) -> bytes:
    """Count the bytes as they come, since a chunked body does not state its size."""
    if int(dict(request.scope["headers"]).get(b"content-length", 0)) > limits.BODY_BYTES:
        _too_large()
    chunks, size = [], 0
    while True:
        message = await request.receive()
        if message["type"] != "http.request":
            _refuse("the body was cut short")
        chunks.append(message.get("body", b""))
        if (size := size + len(chunks[-1])) > limits.BODY_BYTES:
            _too_large()
        if not message.get("more_body"):
            return b"".join(chunks)


def parse(body: bytes) -> dict[str, Any]:
    """Read a JSON object. A number keeps the digits that it was written with."""
    try:
        text = body.decode().removeprefix("\ufeff")
        content = _decode(text)
    except UnicodeDecodeError:
        _refuse("the body is not UTF-8")
    except json.JSONDecodeError as error:
        _refuse(f"the body is not valid JSON: {error}")
    except RecursionError:
        _too_deep()
    if not isinstance(content, dict):
        _refuse('the body must be a JSON object, such as {"facts": {"age": 30}}')
    if "\\u" in text or text.count("{") + text.count("[") > limits.NESTING:
        _check(content, 1)
    return content


def _check(part: Any, depth: int) -> None:
    if isinstance(part, dict | list):
        if depth > limits.NESTING:
            _too_deep()
        for each in [*part, *part.values()] if isinstance(part, dict) else part:
            _check(each, depth + 1)
    elif isinstance(part, str) and _SURROGATE.search(part):
        _refuse(f"the text {part[:60]!r} holds a broken Unicode character: half of a surrogate pair")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    whole = dict(pairs)
    if len(whole) < len(pairs):
        _refuse(f"{Counter(name for name, _ in pairs).most_common(1)[0][0]!r} is given twice in one object")
    return whole


def _whole(text: str) -> int:
    return int(text) if len(text) <= _DIGITS else int(_fraction(text))


def _fraction(text: str) -> float | Decimal:
    if repr(near := float(text)) == text:
        return near
    try:
        exact = Decimal(text)
    except InvalidOperation:
        exact = Decimal(math.inf)
    if not exact.is_finite() or abs(exact.adjusted()) >= _DIGITS:
        _refuse(f"the number {text[:30]} is out of range: its size must lie between 1e-308 and 1e308")
    return exact


def _constant(name: str) -> NoReturn:
    _refuse(f"the body is not valid JSON: {name} is no number; write null for a fact that is not known")


def _too_large() -> NoReturn:
    raise HTTPException(
        413, f"too many bytes in the body: the limit is {limits.BODY_BYTES:,}; send less at a time"
    )


def _too_deep() -> NoReturn:
    _refuse(f"too many levels of nesting in the body: the limit is {limits.NESTING}")


def _refuse(cause: str) -> NoReturn:
    raise HTTPException(400, cause) from None


def _plain(value: object) -> object:
    """Rules hold subclasses of text and numbers, which msgspec does not take as they are."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, float):
        return float(value)
    raise NotImplementedError(f"a {type(value).__name__} has no form in JSON")


_decode = json.JSONDecoder(
    object_pairs_hook=_object, parse_int=_whole, parse_float=_fraction, parse_constant=_constant
).decode
encode = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number").encode


def json_response(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(encode(content), status, headers, "application/json")
