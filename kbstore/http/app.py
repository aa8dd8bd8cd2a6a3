"""This module puts together the application that one worker runs."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from kbstore.errors import InputError
from kbstore.http.access import Guard
from kbstore.http.catalogue import Catalogue
from kbstore.http.metrics import Timed
from kbstore.http.options import Options
from kbstore.http.refusals import explain
from kbstore.http.routes import Routes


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

    app: ASGIApp = FastAPI(
        routes=[*Routes(catalogue, options).table()],
        lifespan=following,
        exception_handlers=dict.fromkeys([HTTPException, InputError, RecursionError, Exception], explain),
        openapi_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app = Guard(app, options, on_loopback)
    if options.origins:
        app = CORSMiddleware(app, options.origins, ["GET", "POST"], ["Authorization"])
    return Timed(app)
