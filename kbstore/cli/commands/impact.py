"""This command shows which decisions a change alters."""

from pathlib import Path
from typing import Annotated

import kbstore
from kbstore.cli.options import completion
from kbstore.cli.options.common import CaseFile, Name, New, Old
from kbstore.cli.options.declaring import option, whole
from kbstore.cli.options.files import RecordFile, RuleColumns
from kbstore.cli.options.values import refuse
from kbstore.cli.output.lines import emit, note, say
from kbstore.cli.output.progress import working
from kbstore.cli.place import Call
from kbstore.cli.views.impact import show_impact
from kbstore.errors import InputError
from kbstore.wording import listed

_PROPOSED = "A proposed change, which is not saved"


def impact(
    call: Call,
    rule_columns: RuleColumns,
    reading: RecordFile,
    name: Name,
    old: Old = None,
    new: New = None,
    cases: CaseFile = None,
    edit: Annotated[
        list[str] | None, option("--edit", '"KEY: TEXT"', "A rule's new text.", _PROPOSED)
    ] = None,
    add: Annotated[list[str] | None, option("--add", "TEXT", "A new rule.", _PROPOSED)] = None,
    remove: Annotated[
        list[str] | None,
        option("--remove", "KEY", "A rule to go.", _PROPOSED, autocompletion=completion.keys),
    ] = None,
    declare: Annotated[list[str] | None, option("--declare", "TEXT", "A declaration.", _PROPOSED)] = None,
    file: Annotated[
        str | None, option("--file", "FILE", "An edited file of all the rules.", _PROPOSED)
    ] = None,
    limit: Annotated[int, whole("--limit -n", "List so many changes.")] = 10,
) -> None:
    """Show which of your own cases a change answers differently.

    It answers the file of --cases and the stored sessions both ways. By default it looks at the last
    revision, and it can try a change that is not saved. The options for a file's layout apply to the file of
    cases. For all possible cases, use `kbstore compare`.

    Examples:
      kbstore impact demo --cases demo-cases.csv --remove price-spring-offer
      kbstore impact demo 1 2 --cases demo-cases.csv
    """
    if file is None:
        refuse("is for --file", **rule_columns.options)
    kb = call.kb(name)
    with working("Comparing the decisions"):
        after: int | Path | kbstore.RuleBase | None = None if new is None else kb.resolve(new).revision
        if file is not None:
            refuse("does not go with --file", edit=edit, add=add, remove=remove, declare=declare)
            after = Path(file)
        elif edit or add or remove or declare:
            after = _proposed(kb, edit or [], add or [], remove or [], declare or [])
        if new is not None and not isinstance(after, int):
            raise InputError("a proposed change takes the place of NEW")
        if cases is None:
            refuse("needs --cases", **vars(reading))
        frame = None if cases is None else reading.read(cases, kb.base().attributes)
        found = kb.impact(frame, old=old, new=after, **rule_columns.options)
    if found.unmatched_columns:
        note(f"these columns match no attribute: {listed(found.unmatched_columns, 10)}")
    if call.json:
        emit(found)
        return
    span = "the proposed change" if found.new is None else f"revision {found.new}"
    say((f"From revision {found.old} to {span}", "bold"))
    show_impact(found, limit)


def _proposed(
    kb: "kbstore.KnowledgeBase", edit: list[str], add: list[str], remove: list[str], declare: list[str]
) -> "kbstore.RuleBase":
    draft = kb.edit()
    for rule in map(kbstore.parse_rule, edit):
        if not rule.key:
            raise InputError('--edit takes the rule with its key, as in "r2: IF ... THEN ..."')
        draft.replace(rule.key, rule)
    for texts, change in (add, draft.add), (remove, draft.remove), (declare, draft.declare):
        for text in texts:
            change(text)
    return draft.result()
