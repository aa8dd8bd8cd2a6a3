"""The loops that answer a case are unrolled into one function for a base, as they cost more than its masks.

The function's source follows from the base's shape, which is numbers alone. Names, values and masks are bound to it
as constants, so no text of a user's is ever compiled, and an edit that keeps the shape compiles nothing.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial, reduce
from operator import or_
from types import CodeType, FunctionType
from typing import Any

from kbstore.inference.chaining import chain
from kbstore.inference.network import Network
from kbstore.inference.result import Result

Answer = Callable[[Mapping[str, Any]], Result]

MOST_STEPS = 200
"""No more inputs than this are unrolled, and no more outcomes, so that compiling takes a few milliseconds at most."""


def unrolled(network: Network) -> Answer:
    """Return a function that answers as `Result.of` does, and leaves to it any case whose facts need reading."""
    base, whole, lookups = network.base, network.whole, network.lookups
    looping = partial(Result.of, network, scope=whole)
    if network.plan or base.required or not 0 < len(lookups) <= MOST_STEPS:
        return looping
    is_flat = all(stratum.outcomes and not network.using(stratum.names[0]) for stratum in whole.strata)
    strata = (
        whole.strata if is_flat and sum(len(each.outcomes) for each in whole.strata) <= MOST_STEPS else ()
    )
    # A case that gives an input with no look-up is left to the loops, so here each of those is unknown.
    unread = [mask for name, mask in network.absent.items() if name not in lookups]

    constants: dict[str, Any] = {
        "Result": Result,
        "new": object.__new__,
        "network": network,
        "whole": whole,
        "looping": looping,
        "chained": partial(chain, network.index, whole.strata, given={}),
        "inputs": frozenset(lookups),
        "live": whole.rules,
        "unread": reduce(or_, unread, 0),
    }
    for number, (name, lookup) in enumerate(lookups.items()):
        constants[f"input{number}"], constants[f"failing{number}"] = name, lookup
        constants[f"absent{number}"] = network.absent[name]
    for number, stratum in enumerate(strata):
        constants[f"output{number}"], constants[f"exclusive{number}"] = stratum.names[0], stratum.exclusive
        constants[f"default{number}"] = stratum.default
        for place, (value, rules) in enumerate(stratum.outcomes):
            constants[f"value{number}_{place}"], constants[f"rules{number}_{place}"] = (value,), rules
    code = _compiled(len(lookups), tuple(len(stratum.outcomes) for stratum in strata))
    # Python tunes code to the globals that it runs with, so each base gets a copy.
    return FunctionType(code.replace(), constants)


@lru_cache(256)
def _compiled(inputs: int, outcomes: tuple[int, ...]) -> CodeType:
    module = compile("\n    ".join(_lines(inputs, outcomes)), "<unrolled base>", "exec")
    return next(each for each in module.co_consts if isinstance(each, CodeType))


def _lines(inputs: int, outcomes: tuple[int, ...]) -> Iterator[str]:
    """Write out `Network.admit` for so many inputs, and `chain` for outputs with so many values each."""
    given = [f"failing{number}[case[input{number}]]" for number in range(inputs)]
    some = [f"({each} if input{number} in case else absent{number})" for number, each in enumerate(given)]
    yield "def answer(facts):"
    yield "case = dict(facts)"
    yield "try:"
    yield f"    if len(case) == {inputs}: alive = live ^ ({' | '.join(given)})"
    yield f"    else: alive = live ^ ({' | '.join(some)}) if inputs.issuperset(case) else None"
    yield "except (KeyError, TypeError): alive = None"
    yield "if alive is None: return looping(case)"
    yield "if unread: alive ^= alive & unread"
    if not outcomes:
        yield "return Result(network, whole, case, chained(alive))"
        return
    yield "values = {}; conflicts = []"
    for number, count in enumerate(outcomes):
        yield "found = ()"
        for place in range(count):
            yield f"if alive & rules{number}_{place}: found += value{number}_{place}"
        yield f"if found := found or default{number}: values[output{number}] = found"
        yield f"if len(found) > 1 and exclusive{number}: conflicts.append(output{number})"
    # Calling the class would add a tenth to the time.
    yield "result = new(Result); result.network = network; result.scope = whole; result._case = case"
    yield "result.outcome = values, conflicts, alive; result.values = values"
    yield "return result"
