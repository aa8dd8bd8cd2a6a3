"""This module opens the socket and runs the workers."""

import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Callable
from functools import partial

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from kbstore import limits
from kbstore.errors import InputError, reason_for
from kbstore.http import decision_log
from kbstore.http.access import is_loopback
from kbstore.http.options import Options

_BACKLOG = 2048


def serve(options: Options, announce: Callable[[str], None]) -> None:
    """Serve until SIGTERM or Ctrl-C. `announce` gets the URL as soon as a request to it would be answered."""
    with _listener(options) as listener, tempfile.TemporaryDirectory(prefix="kbstore-metrics-") as counts:
        if options.decision_log:
            decision_log.prepare(options.decision_log)
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = counts
        address, port = listener.getsockname()[:2]
        config = uvicorn.Config(
            partial(_worker, options, is_loopback(address)),
            factory=True,
            workers=options.workers,
            lifespan="on",
            ws="none",
            backlog=_BACKLOG,
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2 * limits.REQUEST_SECONDS,
            timeout_worker_healthcheck=2 * limits.REQUEST_SECONDS,
        )
        # Uvicorn raises the signal again once it has finished its requests.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        announce(f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}")
        if options.workers > 1:
            Multiprocess(config, [listener]).run()
        else:
            uvicorn.Server(config).run([listener])


def _listener(options: Options) -> socket.socket:
    try:
        found = socket.getaddrinfo(options.host, options.port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        if not (options.token or is_loopback(str(address[0]))):
            raise InputError(
                f"other machines may reach {options.host}, so it needs a token; "
                "set KBSTORE_TOKEN, or give --token-file"
            )
        return socket.create_server(address, family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        cause = reason_for(error).partition(" (")[0] if isinstance(error, OSError) else "it is no host name"
        raise InputError(
            f"cannot listen on {options.host!r}, port {options.port}: {cause}; choose another --host or --port"
        ) from None


def _worker(options: Options, on_loopback: bool) -> ASGIApp:
    # Prometheus's client looks for its folder when it is imported.
    from kbstore.http.app import application

    # A quick request waits this long for a busy thread, each time that it needs the interpreter.
    sys.setswitchinterval(0.001)
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    return application(options, on_loopback)


def _end_with(parent: multiprocessing.process.BaseProcess) -> None:
    """A worker whose parent was killed would hold the port for ever."""
    parent.join()
    signal.raise_signal(signal.SIGTERM)
