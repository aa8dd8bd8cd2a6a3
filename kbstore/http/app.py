"""This module puts together the application that one worker runs."""

import logging
import re
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from kbstore.http.access import Guard
from kbstore.http.catalogue import Catalogue
from kbstore.http.metrics import Timed
from kbstore.http.options import Options
from kbstore.http.refusals import REFUSED, explain
from kbstore.http.routes import Routes

_DECIDE = re.compile("/bases/(.*)/decide", re.DOTALL)


def application(options: Options, on_loopback: bool) -> ASGIApp:
    catalogue = Catalogue(options)

    @asynccontextmanager
    async def following(_: FastAPI) -> AsyncIterator[None]:
        catalogue.refresh()
        stop = threading.Event()
        follower = threading.Thread(target=catalogue.follow, args=[stop], daemon=True)
        follower.start()
        yield
        stop.set()
        follower.join(1)

    routes = Routes(catalogue, options)
    app: ASGIApp = FastAPI(
        routes=[*routes.table()],
        lifespan=following,
        exception_handlers=dict.fromkeys([*REFUSED, Exception], explain),
        openapi_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app = Guard(_with_shortcut(app, routes), options, on_loopback)
    if options.origins:
        app = CORSMiddleware(app, options.origins, ["GET", "POST"], ["Authorization"])
    return Timed(app)


def _with_shortcut(app: ASGIApp, routes: Routes) -> ASGIApp:
    """Take one case straight to its route, as the framework's layers cost more than deciding it."""

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or not (path := _DECIDE.fullmatch(scope["path"])):
            return await app(scope, receive, send)
        scope["endpoint"], scope["path_params"] = routes.decide, {"name": path[1]}
        try:
            response = await routes.decide(Request(scope, receive))
        except Exception as error:
            if not isinstance(error, REFUSED):
                logging.getLogger("kbstore").exception("a case could not be decided")
            response = await explain(None, error)
        return await response(scope, receive, send)

    return dispatch
