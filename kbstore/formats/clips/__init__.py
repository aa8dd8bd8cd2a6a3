"""Export to CLIPS. docs/engines.md shows how to run the result."""

from collections.abc import Iterator

from kbstore.formats.clips.constructs import Translator, runtime
from kbstore.formats.format import Format
from kbstore.formats.truths import truths, with_booleans
from kbstore.rules import RuleBase

_PREFIX = "kb"
_HEADER = """\
; Exported by kbstore. To answer a case, assert its facts and then the case, and run:
;   (assert (kb-fact (case 1) (attribute "colour") (value "red")) (kb-case (id 1)))
; Each concluded attribute then has a kb-result."""


def _write(base: RuleBase) -> bytes:
    base = with_booleans(base, truths(base))
    translator = Translator(base, _PREFIX)
    rules = [translator.rule(rule, position).source for position, rule in enumerate(base)]
    control = [construct.source for construct in translator.control()]
    return "\n\n".join([_HEADER, *runtime(_PREFIX), *rules, *control]).encode() + b"\n"


def _losses(base: RuleBase) -> Iterator[str]:
    yield "CLIPS gets the logic and the notes, without questions, declared ranges or figures that no policy uses."
    if base.is_chained:
        yield "Conflicts are marked, but the values that follow from them are not marked as contested."


FORMAT = Format(extensions=(".clp",), write=_write, losses=_losses)
