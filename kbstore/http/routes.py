"""These are the routes. None changes a rule."""

from collections.abc import Collection
from functools import partial

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from kbstore.errors import InputError
from kbstore.http import asking, deciding, decision_log, describing, metrics, openapi
from kbstore.http.bodies import json_response, parse, read_body
from kbstore.http.catalogue import Catalogue
from kbstore.http.edition import Edition
from kbstore.http.options import Options
from kbstore.http.pace import SMALL_BODY, aside
from kbstore.rules.values import check_name


class Routes:
    """They read their own bodies, as the types of the facts come from rules that change while the service runs."""

    def __init__(self, catalogue: Catalogue, options: Options) -> None:
        self._catalogue, self._options = catalogue, options

    def table(self) -> list[Route]:
        """List every route but `decide`, which the application calls itself."""
        base = "/bases/{name:path}"  # A name may hold slashes.
        return [
            Route("/health", self.health),
            Route(f"{base}/batch", self.batch, methods=["POST"]),
            Route(f"{base}/question", self.question, methods=["POST"]),
            Route("/bases", self.bases),
            Route(base, self.describe),
            Route("/ready", self.ready),
            Route("/metrics", self.metrics),
            Route("/openapi.json", self.openapi),
        ]

    async def decide(self, request: Request) -> Response:
        return await self._answer(request, asking.DECIDE, deciding.decide)

    async def batch(self, request: Request) -> Response:
        return await self._answer(request, asking.BATCH, deciding.batch)

    async def question(self, request: Request) -> Response:
        return await self._answer(request, asking.QUESTION, deciding.question)

    async def bases(self, _: Request) -> Response:
        return json_response({"bases": list(map(describing.summary, self._catalogue.bases.values()))})

    async def describe(self, request: Request) -> Response:
        name, bases = request.path_params["name"], self._catalogue.bases
        owner, _, route = name.rpartition("/")
        if name not in bases and owner in bases and route in ("decide", "batch", "question"):
            raise HTTPException(405, "this route takes a POST", {"Allow": "POST"})
        edition = await self._catalogue.edition(name, _at(request))
        return await aside(lambda: json_response(describing.description(edition)))

    async def health(self, _: Request) -> Response:
        return json_response({"status": "ok"})

    async def ready(self, _: Request) -> Response:
        if self._catalogue.is_current:
            return json_response({"status": "ready"})
        detail = "the database cannot be read, so answers come from the rules that were last loaded"
        return json_response({"status": "stale", "detail": detail}, 503)

    async def metrics(self, _: Request) -> Response:
        text = await aside(lambda: metrics.exposition(self._catalogue))
        return Response(text, headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def openapi(self, _: Request) -> Response:
        editions = [served.default for served in self._catalogue.bases.values()]
        return await aside(lambda: json_response(openapi.document(editions, bool(self._options.token))))

    async def _answer(
        self, request: Request, fields: Collection[str], answering: deciding.Answering
    ) -> Response:
        body = await read_body(request)
        is_small = len(body) <= SMALL_BODY
        asked = asking.asked_in(
            parse(body) if is_small else await aside(lambda: parse(body)), fields, _at(request)
        )
        edition = await self._catalogue.edition(request.path_params["name"], asked.at)

        if not is_small or answering is not deciding.decide or asked.how or asked.why_not:
            return await aside(lambda: self._respond(edition, asked, answering))
        work = partial(edition.pace.timed, self._respond, edition, asked, answering)
        return work() if edition.pace.is_quick else await aside(work)

    def _respond(self, edition: Edition, asked: asking.Asked, answering: deciding.Answering) -> Response:
        content, decisions = answering(edition, asked)
        response = json_response(content)
        if self._options.decision_log and decisions:
            decision_log.record(self._options.decision_log, edition, decisions)
        metrics.decisions(edition.name).inc(len(decisions))
        return response


def _at(request: Request) -> str | None:
    """Any other parameter is refused, since one such as `revision` would be ignored to the caller's harm."""
    if not request.scope["query_string"]:
        return None
    (name, at), *others = request.query_params.multi_items() or [("", "")]
    if name != "at" or others:
        raise InputError('the query takes only "at", once; all else goes in the body')
    return check_name(at, "release")
