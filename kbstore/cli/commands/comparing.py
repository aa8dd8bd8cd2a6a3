"""This command compares two rule bases over all possible cases."""

import os
from typing import Annotated

import kbstore
from kbstore.cli.exits import ExitCode
from kbstore.cli.options import completion
from kbstore.cli.options.common import Effort
from kbstore.cli.options.declaring import argument, flag, option, whole
from kbstore.cli.options.files import RecordFile, RuleFile
from kbstore.cli.options.values import names, refuse
from kbstore.cli.output.lines import emit
from kbstore.cli.output.progress import working
from kbstore.cli.place import Call
from kbstore.cli.views.comparisons import show_comparison
from kbstore.errors import InputError

_WHICH = "A file, a base, or BASE@REVISION with a number, a release or live."


def compare(
    call: Call,
    reading: RuleFile,
    old: Annotated[str, argument("OLD", _WHICH, autocompletion=completion.bases)],
    new: Annotated[
        str | None,
        argument(
            "[NEW]",
            "The same. Without it, a base is compared with its revision before.",
            autocompletion=completion.bases,
        ),
    ] = None,
    only: Annotated[
        list[str] | None, option("--only", "A,B", "Compare only these concluded attributes.")
    ] = None,
    records: Annotated[
        str | None,
        option("--records", "FILE", "Count the rows of this table in each region, not the stored records."),
    ] = None,
    limit: Annotated[int, whole("--limit -n", "List so many regions of each attribute.", least=1)] = 20,
    all: Annotated[bool, flag("--all", "List every region.")] = False,
    effort: Effort = 1,
) -> ExitCode:
    """Show every way in which two bases decide differently.

    It covers all possible cases, so it needs none, and two files need no store. It lists each region of
    inputs whose decision changes, with an example. What it can neither prove nor show is listed as not
    proved. It exits 0 only if the two are proved the same, and otherwise 1.

    Examples:
      kbstore export demo before.rules
      kbstore compare before.rules demo
      kbstore compare demo@live demo --only zone
    """
    if not any(call.names_file(source) for source in (old, new) if source):
        refuse("is for a file", **reading.options)
    with working("Comparing"):
        before, after = (
            _last_change(call, old) if new is None else (_base(call, each, reading) for each in (old, new))
        )
        counted = (
            _with_records(call, new, old)
            if records is None
            else RecordFile().read(records, {**before.attributes, **after.attributes})
        )
        found = kbstore.compare(
            before,
            after,
            attributes=names(only) or None,
            records=counted,
            limit=None if all else limit,
            effort=effort,
        )
    if call.json:
        emit(found)
    else:
        show_comparison(found)
    return ExitCode.DONE if found.same else ExitCode.FINDINGS


def _base(call: Call, source: str, reading: RuleFile) -> "kbstore.RuleBase":
    if stored := _stored(call, source):
        return stored[0].base(stored[1])
    return kbstore.read(source, **reading.options)


def _with_records(call: Call, *sources: str | None) -> "kbstore.KnowledgeBase | None":
    found = (_stored(call, source) for source in sources if source)
    return next((stored[0] for stored in found if stored and stored[0].cases.count("record")), None)


def _last_change(call: Call, source: str) -> tuple["kbstore.RuleBase", "kbstore.RuleBase"]:
    if not (stored := _stored(call, source)):
        raise InputError("a file has no revision before it; name a second file or a base to compare it with")
    kb, revision = stored
    first, last = kb.span(None, revision)
    return kb.base(first) if first else kbstore.RuleBase.of(()), kb.base(last)


def _stored(call: Call, source: str) -> "tuple[kbstore.KnowledgeBase, int | str] | None":
    name, _, revision = source.rpartition("@")
    if (
        name
        and revision
        and not os.path.exists(source)
        and not call.names_file(name)
        and source not in call.store
    ):
        return call.kb(name), revision
    return None if call.names_file(source) else (kb := call.kb(source), kb.revision)
