"""This command answers cases over HTTP."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import kbstore
from kbstore import limits
from kbstore.cli.options import completion
from kbstore.cli.options.declaring import argument, option, whole
from kbstore.cli.options.files import RuleFile
from kbstore.cli.options.values import refuse, store_named
from kbstore.cli.output.lines import flush, write
from kbstore.cli.place import Place
from kbstore.errors import InputError, NotFoundError

_NEEDED = "fastapi", "uvicorn", "prometheus_client"
_ORIGIN = re.compile(r"https?://[a-z0-9.:\[\]_-]+")


def serve(
    place: Place,
    reading: RuleFile,
    sources: Annotated[
        list[str] | None,
        argument(
            "[NAME_OR_FILE]...",
            "Bases, or files of rules. Default: every base.",
            autocompletion=completion.bases,
        ),
    ] = None,
    host: Annotated[
        str, option("--host", "ADDRESS", "The address to listen on. Any but loopback needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, whole("--port", "The port to listen on, or 0 for a free one.")] = 8000,
    workers: Annotated[int, whole("--workers", "Answer in so many processes.", least=1)] = 1,
    token_file: Annotated[
        str | None,
        option(
            "--token-file",
            "FILE",
            "A file with the token that callers must send. Default: the token in KBSTORE_TOKEN.",
        ),
    ] = None,
    origin: Annotated[
        list[str] | None, option("--origin", "URL", "Let this site's pages call it. It may be repeated.")
    ] = None,
    decision_log: Annotated[
        str | None, option("--decision-log", "FOLDER", "Keep each case and its answer there.")
    ] = None,
) -> None:
    """Answer cases over HTTP, for programs in any language.

    It needs the extra `serve`, and runs until SIGTERM or Ctrl-C. The first line of output is the URL. POST
    `{"facts": {...}}` to `/bases/NAME/decide`; `/openapi.json` has the other routes. A base answers from its
    live release, or from its newest revision if it has no release.

    Examples:
      kbstore serve
      kbstore serve demo --port 0 --workers 4 --decision-log decisions
    """
    if not all(map(find_spec, _NEEDED)):
        raise InputError("the service needs an extra; install it with: pip install 'kbstore[serve]'")
    from kbstore.http import access, server
    from kbstore.http.options import Options

    if port > 65_535:
        raise InputError(f"--port must be from 0 to 65535, not {port}")
    limits.require(workers, limits.WORKERS, "workers")
    paths = [source for source in sources or () if place.names_file(source)]
    names = tuple(place.kb(source).name for source in sources or () if source not in paths)
    if not paths:
        refuse("is for a file of rules", **reading.options)
    if not (sources or place.store.exists()):
        raise NotFoundError(
            f"there is no store at {place.store.location}; import a base, or name a file", what="store"
        )
    served = [*names, *(Path(path).stem for path in paths)]
    for name in (name for name in served if served.count(name) > 1):
        raise InputError(f"two of these would be served as {name!r}; leave one out, or rename its file")
    options = Options(
        store=store_named(place.db) if names or not paths else None,
        names=names,
        files={Path(path).stem: kbstore.read(path, **reading.options) for path in paths},
        host=host,
        port=port,
        workers=workers,
        token=access.read_token(token_file),
        origins=tuple(map(_origin, origin or ())),
        decision_log=None if decision_log is None else Path(decision_log).expanduser(),
    )
    place.close()
    server.serve(options, _announce)


def _origin(url: str) -> str:
    if not _ORIGIN.fullmatch(origin := url.lower().removesuffix("/")):
        raise InputError(f"--origin takes a site such as https://forms.example.org, not {url!r}")
    return origin


def _announce(url: str) -> None:
    write(f"{url}\n")
    flush()
