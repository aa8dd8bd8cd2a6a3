"""FEEL, the expression language of DMN 1.5, with the functions that Camunda adds. docs/expressions.md is its manual.

| To | Use |
|---|---|
| Read text | `parse`, `parse_tests`; `closing_brace` finds the end of `{...}` in other text |
| Evaluate | `Expression.evaluate`, `Tests.matches`; `function` passes in Python code |
| Evaluate inside generated code | `Expression.statements`, `HELPERS` |
| Look inside | `.tree` (its nodes are in `tree`), `.text`, `.reads`, `.check()`, `guess_types` |
| Build | `Expression(node)`, `as_condition`, `to_text`, `Type` |
| Convert values | `from_python`, `to_python`, `literal`, `as_text` |

Values are plain Python ones, and `Months`, `Range` and `Function`. An operation on the wrong types gives None, as the
standard says. Everything that is raised is a KBStoreError, apart from what a function that was passed in raises.

`syntax/` reads and writes text, `runtime/` holds the values and operators, `functions/` the built-in functions, and
`compiler/` joins them into Python functions.
"""

from kbstore.feel.compiler.source import HELPERS
from kbstore.feel.expression import Expression, Tests, parse, parse_tests
from kbstore.feel.functions import BUILT_IN
from kbstore.feel.guessing import Guess, guess_types
from kbstore.feel.literals import as_text, literal
from kbstore.feel.reads import Reads
from kbstore.feel.rewriting import as_condition
from kbstore.feel.runtime.python import from_python, function, to_python
from kbstore.feel.runtime.types import Type
from kbstore.feel.runtime.values import Function, Months, OutOfRangeError, Range
from kbstore.feel.syntax import tree
from kbstore.feel.syntax.printer import to_text
from kbstore.feel.syntax.tokens import ExpressionError, closing_brace

FUNCTION_NAMES = tuple(sorted(BUILT_IN))

__all__ = [
    "FUNCTION_NAMES",
    "HELPERS",
    "Expression",
    "ExpressionError",
    "Function",
    "Guess",
    "Months",
    "OutOfRangeError",
    "Range",
    "Reads",
    "Tests",
    "Type",
    "as_condition",
    "as_text",
    "closing_brace",
    "from_python",
    "function",
    "guess_types",
    "literal",
    "parse",
    "parse_tests",
    "to_python",
    "to_text",
    "tree",
]
