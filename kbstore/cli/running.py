"""This module runs one command line, and turns whatever goes wrong into one message and an exit code."""

import io
import logging
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress

import typer

from kbstore.cli.app import application, misuse
from kbstore.cli.exits import ExitCode
from kbstore.cli.output import passwords
from kbstore.cli.output.lines import LogHandler, OutputError, flush, tell
from kbstore.errors import (
    NO_ROOM,
    BrokenTestsError,
    InputError,
    KBStoreError,
    ReleaseError,
    StaleError,
    StoreError,
    reason_for,
)


def run(arguments: Sequence[str]) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    passwords.learn(arguments, os.environ.get("KBSTORE_DB", ""))
    log, handler = logging.getLogger("kbstore"), LogHandler()
    log.addHandler(handler)
    try:
        code = application().main(_with_help(arguments), "kbstore", standalone_mode=False)
        flush()
    except SystemExit as ending:  # Typer ends like this after completion, and when help meets a closed pipe.
        code = ExitCode.CLOSED_PIPE if isinstance(ending.__context__, BrokenPipeError) else ending.code
    except (Exception, KeyboardInterrupt) as error:
        with suppress(OutputError):
            flush()
        code = _explain(error)
    finally:
        log.removeHandler(handler)
    if code == ExitCode.INTERRUPTED:
        tell("Interrupted. Any change was saved whole or not at all.")
    return int(code or ExitCode.DONE)


def _with_help(arguments: Sequence[str]) -> Sequence[str]:
    """`kbstore`, `kbstore help` and `kbstore help COMMAND` ask for help too."""
    return arguments if arguments and arguments[0] != "help" else [*arguments[1:2], "--help"]


def _explain(error: BaseException) -> ExitCode:
    match error:
        case KeyboardInterrupt() | typer.Abort():
            return ExitCode.INTERRUPTED
        case OutputError(__cause__=BrokenPipeError()) | InputError(__cause__=BrokenPipeError()):
            return ExitCode.CLOSED_PIPE
        case StoreError() | OutputError():
            return _fail(str(error), ExitCode.UNAVAILABLE)
        case InputError(__cause__=OSError(errno=number)) if number in NO_ROOM:
            return _fail(str(error), ExitCode.UNAVAILABLE)
        case OSError(strerror=str(), filename=file):
            cause = reason_for(error)
            return _fail(f"{file}: {cause}" if file else cause, ExitCode.UNAVAILABLE)
        case MemoryError():
            return _fail("there is not enough memory", ExitCode.UNAVAILABLE)
        case StaleError():
            return _fail(str(error), ExitCode.STALE)
        case BrokenTestsError() | ReleaseError():
            return _fail(str(error), ExitCode.FINDINGS)
        case KBStoreError():
            return _fail("\n".join([str(error), *getattr(error, "__notes__", ())]), ExitCode.BAD_INPUT)
        case typer.TyperException():
            return _explain(misuse(error, "See `kbstore --help`."))
    trace = passwords.hidden("".join(traceback.format_exception(error)), anywhere=True)
    return _fail(f"this is a bug in kbstore; please report it with these lines\n{trace}", ExitCode.BUG)


def _fail(message: str, code: ExitCode) -> ExitCode:
    tell(("error: ", "bold red"), message.rstrip())
    return code
