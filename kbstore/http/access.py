"""This module says who may call the service."""

import hmac
import os
import re
from contextlib import suppress
from ipaddress import ip_address

from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from kbstore.errors import InputError, reason_for
from kbstore.http.options import Options
from kbstore.http.refusals import refusal

PROBES = "/health", "/ready"
"""These routes need no token, and tell nothing of the rules."""
_HOST = re.compile(r"(?:\[([^\]]+)\]|([^:]+))(?::[0-9]*)?")
_TOKEN = re.compile(rb"[!-~]{1,4096}")


def read_token(file: str | None) -> str | None:
    """Read the token from a file, or else from KBSTORE_TOKEN. No message repeats it."""
    if file is None:
        if not (given := os.fsencode(os.environ.get("KBSTORE_TOKEN", ""))):
            return None
    else:
        try:
            with open(file, "rb") as opened:
                given = opened.read(8192).removeprefix(b"\xef\xbb\xbf")
        except OSError as error:  # The name is left out, as it may be the token itself.
            raise InputError(
                f"the token's file cannot be read: {reason_for(error)}; check --token-file"
            ) from None
    if not _TOKEN.fullmatch(given := given.strip()):
        raise InputError(
            "a token is one word of 1 to 4,096 ASCII letters, digits and marks; "
            "make one with `openssl rand -hex 32`"
        )
    return given.decode()


def is_loopback(address: str) -> bool:
    with suppress(ValueError):
        return ip_address(address).is_loopback
    return False


class Guard:
    """A guard asks for the token. On loopback it also keeps out web pages, which a browser lets reach that far."""

    def __init__(self, app: ASGIApp, options: Options, on_loopback: bool) -> None:
        self._app, self._on_loopback = app, on_loopback
        self._token = options.token and options.token.encode()
        self._names = {"localhost", options.host.lower()}
        self._origins = {origin.encode() for origin in options.origins}
        self._last_host = b"localhost"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = self._refusal(scope) if scope["type"] == "http" else None
        await (refused or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = dict(scope["headers"])
        if self._on_loopback:
            if not self._is_own(host := headers.get(b"host", b"")):
                return refusal(403, "the Host header must be localhost or a loopback address")
            origin = headers.get(b"origin")
            if origin and origin != b"http://" + host and origin not in self._origins:
                return refusal(403, "pages from this Origin may not call the service; see --origin")
        if self._token and scope["path"] not in PROBES:
            scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not hmac.compare_digest(token.strip(), self._token):
                cause = "the token is missing or wrong; send it as `Authorization: Bearer TOKEN`"
                return refusal(401, cause, {"WWW-Authenticate": "Bearer"})
        return None

    def _is_own(self, host: bytes) -> bool:
        if host != self._last_host:
            parts = _HOST.fullmatch(host.decode("latin-1").lower())
            if not (parts and ((name := parts[1] or parts[2]) in self._names or is_loopback(name))):
                return False
            self._last_host = host
        return True
