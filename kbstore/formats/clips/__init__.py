"""Export to CLIPS. docs/engines.md shows how to run the result."""

from functools import partial

from kbstore.formats.engines import losses
from kbstore.formats.format import Format
from kbstore.formats.truths import truths, with_booleans
from kbstore.rules import RuleBase

_PREFIX = "kb"
_HEADER = """\
; Exported by kbstore. To answer a case, assert its facts and then the case, and run:
;   (assert (kb-fact (case 1) (attribute "colour") (value "red")) (kb-case (id 1)))
; Each concluded attribute then has a kb-result."""


def _write(base: RuleBase) -> bytes:
    # It loads the inference engine, which a search among the formats does not need.
    from kbstore.formats.clips.constructs import Translator, runtime

    base = with_booleans(base, truths(base))
    translator = Translator(base, _PREFIX)
    rules = [translator.rule(rule, position).source for position, rule in enumerate(base)]
    control = [construct.source for construct in translator.control()]
    return "\n\n".join([_HEADER, *runtime(_PREFIX), *rules, *control]).encode() + b"\n"


FORMAT = Format(extensions=(".clp",), write=_write, losses=partial(losses, engine="CLIPS"))
"""An export runs in CLIPS. It keeps the logic, policies, defaults, notes and simple expressions.

It loses labels, questions, declared ranges, figures that no policy uses, and which answers are contested. It refuses
an expression that CLIPS has nothing like.
"""
