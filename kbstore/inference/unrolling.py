"""The loops that answer a case are unrolled into one function for a base, as they cost more than its masks.

The function's source follows from the base's shape, which is numbers alone. Names, values and masks are bound to it
as constants, so no text of a user's is ever compiled, and an edit that keeps the shape compiles nothing.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial, reduce
from operator import or_
from typing import Any

from kbstore.generating import Script
from kbstore.inference.chaining import chain
from kbstore.inference.computing.chaining import Chain
from kbstore.inference.computing.program import Program
from kbstore.inference.network import Network
from kbstore.inference.result import Deferred, Result
from kbstore.inference.strata import Stratum

Answer = Callable[[Mapping[str, Any]], Result]

MOST_STEPS = 200
"""No more inputs than this are unrolled, and no more outcomes, so that compiling takes a few milliseconds at most."""
PAIRED_RULES = 2**12
"""From so many rules on, combining masks is the main cost, so two inputs with few values share a look-up."""
PAIRED_VALUES = 8
PAIRED_BITS = 2**26
_HELPERS = {"dict": dict, "len": len, "KeyError": KeyError, "TypeError": TypeError}


def unrolled(network: Network) -> Answer:
    """Return a function that answers as `Result.of` does, and leaves to it any case whose facts need reading."""
    whole, lookups = network.whole, network.lookups
    if network.plan:
        program = Program.of(network, whole)
        return lambda facts: Deferred(Chain(network, program, facts))
    looping = partial(Result.of, network, scope=whole)
    if network.base.required or not 0 < len(lookups) <= MOST_STEPS:
        return looping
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
    pairs, strata = _pairs(network), _tables(network)
    for number, pair in enumerate(pairs):
        first, second = (lookups[name].items() for name in pair)
        constants[f"pair{number}"] = {one: {other: a | b for other, b in second} for one, a in first}
    for number, name in enumerate(dict.fromkeys([*(name for pair in pairs for name in pair), *lookups])):
        constants[f"input{number}"], constants[f"failing{number}"] = name, lookups[name]
        constants[f"absent{number}"] = network.absent[name]
    for number, stratum in enumerate(strata):
        constants[f"output{number}"], constants[f"exclusive{number}"] = stratum.names[0], stratum.exclusive
        constants[f"default{number}"] = stratum.default
        for place, (value, rules) in enumerate(stratum.outcomes):
            constants[f"value{number}_{place}"], constants[f"rules{number}_{place}"] = (value,), rules
    script = Script(_HELPERS)
    script.objects |= constants
    outcomes = tuple(len(stratum.outcomes) for stratum in strata)
    return script.define("facts", [*_admitting(len(lookups), len(pairs)), *_settling(outcomes)])


def _pairs(network: Network) -> list[tuple[str, str]]:
    """Choose the inputs that are looked up two at a time, within a bound on the memory that this takes."""
    lookups, width = network.lookups, len(network.index.keys)
    few = [name for name, each in lookups.items() if isinstance(each, dict) and len(each) <= PAIRED_VALUES]
    pairs, bits = [], 0
    for one, other in zip(few[::2], few[1::2], strict=False) if width >= PAIRED_RULES else ():
        if (bits := bits + len(lookups[one]) * len(lookups[other]) * width) <= PAIRED_BITS:
            pairs.append((one, other))
    return pairs


def _tables(network: Network) -> Sequence[Stratum]:
    """Return the strata if a few masks settle each and none leads to another. Otherwise `chain` runs them all."""
    strata = network.whole.strata
    is_flat = all(stratum.outcomes and not network.using(stratum.names[0]) for stratum in strata)
    return strata if is_flat and sum(len(stratum.outcomes) for stratum in strata) <= MOST_STEPS else ()


def _admitting(inputs: int, pairs: int) -> Iterator[str]:
    """Write out `Network.admit`, for a case that gives all inputs and for one that gives some."""
    alone = [f"failing{n}[case[input{n}]]" for n in range(inputs)]
    paired = [f"pair{n}[case[input{2 * n}]][case[input{2 * n + 1}]]" for n in range(pairs)]
    some = [f"({each} if input{n} in case else absent{n})" for n, each in enumerate(alone)]
    yield "case = dict(facts)"
    yield "try:"
    yield f"    if len(case) == {inputs}: alive = live ^ ({' | '.join(paired + alone[2 * pairs :])})"
    yield f"    else: alive = live ^ ({' | '.join(some)}) if inputs.issuperset(case) else None"
    yield "except (KeyError, TypeError): alive = None"
    yield "if alive is None: return looping(case)"
    yield "if unread: alive ^= alive & unread"


def _settling(outcomes: tuple[int, ...]) -> Iterator[str]:
    """Write out `chain`, for outputs with so many values each."""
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
