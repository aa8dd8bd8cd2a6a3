"""This package is the `kbstore` command. docs/cli.md says what all commands share.

`commands` calls the API, `views` words what comes back, and `output` puts it on a terminal or in a pipe.
A command imports what is heavy only once it runs, so that help and completion stay quick.
"""

import gc
import os
import sys
from typing import NoReturn

from kbstore.cli.exits import ExitCode


def main() -> NoReturn:
    # A base is millions of objects that live until the end: looking for garbage among them is wasted time.
    gc.set_threshold(5_000_000)
    # NumPy's library would start a thread for each core, and each spins for a while. Few commands could use them.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    try:
        from kbstore.cli.running import run

        code = run(sys.argv[1:])
    except KeyboardInterrupt:
        code = ExitCode.INTERRUPTED
    # All that can be written has been. Python must not try the rest again, nor free each object in turn.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    gc.freeze()
    sys.exit(int(code))
