"""Closures that repeat: `for`, `some`, `every` and filters. Each round spends the steps that it is given."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal

from kbstore.feel.compiler.lookups import Code, Frame
from kbstore.feel.runtime.comparing import any_of
from kbstore.feel.runtime.members import clamped, offset
from kbstore.feel.runtime.run import Run
from kbstore.feel.runtime.values import Range, Value, too_large

Domain = tuple[Code, Code | None]


class _NoDomainError(Exception):
    """A variable has nothing that it could run through, which makes the loop null."""


def _counted(start: int, end: int) -> range:
    return range(start, end + 1) if start <= end else range(start, end - 1, -1)


def _values(domain: Domain, frame: Frame, run: Run) -> Iterable[Value]:
    start = domain[0](frame, run)
    if domain[1] is None:
        if start is None or type(start) is Range:
            raise _NoDomainError
        return start if type(start) is list else [start]
    end = domain[1](frame, run)
    if type(start) is date and type(end) is date:
        return map(date.fromordinal, _counted(start.toordinal(), end.toordinal()))
    if type(start) is not Decimal or type(end) is not Decimal:
        raise _NoDomainError
    if max(start.adjusted(), end.adjusted()) >= 18:
        raise too_large("to count to", "1e18")
    if clamped(start) != start or clamped(end) != end:
        raise _NoDomainError
    return map(Decimal, _counted(int(start), int(end)))


def _rounds(domains: Sequence[Domain], slot: int, steps: int, frame: Frame, run: Run) -> Iterator[None]:
    """Put each combination of values into the frame in turn."""
    rest = domains[1:]
    for value in _values(domains[0], frame, run):
        run.spend(steps)
        frame[slot] = value
        if rest:
            yield from _rounds(rest, slot + 1, steps, frame, run)
        else:
            yield None


def loop(
    keyword: str, domains: Sequence[Domain], body: Code, slot: int, steps: int, reads_partial: bool
) -> Code:
    def collect(frame: Frame, run: Run) -> Value:
        results: list[Value] = []
        try:
            if keyword != "for":
                return any_of(
                    (body(frame, run) for _ in _rounds(domains, slot, steps, frame, run)), keyword == "some"
                )
            for _ in _rounds(domains, slot, steps, frame, run):
                if reads_partial:
                    run.spend(len(results) // 32)
                    frame[slot + len(domains)] = results.copy()
                results.append(body(frame, run))
        except _NoDomainError:
            return None
        return results

    def each(frame: Frame, run: Run) -> Value:
        """This is the usual `for`, which has one variable and pays for all its rounds at once."""
        items = domain(frame, run)
        if items is None or type(items) is Range:
            return None
        items = items if type(items) is list else [items]
        run.spend(steps * len(items))
        results = []
        for item in items:
            frame[slot] = item
            results.append(body(frame, run))
        return results

    domain, end = domains[0]
    return each if keyword == "for" and not (end or domains[1:] or reads_partial) else collect


def select(target: Code, condition: Code, slot: int, steps: int) -> Code:
    def choose(frame: Frame, run: Run) -> Value:
        items = target(frame, run)
        if items is None:
            return None
        if type(items) is not list:
            items = [items]
        # The first answer tells an index from a condition, so even an empty list asks once.
        frame[slot] = items[0] if items else None
        answer = condition(frame, run)
        if type(answer) is Decimal:
            run.spend(steps)
            at = offset(answer, len(items))
            return None if at is None else items[at]
        run.spend(steps * (len(items) or 1))
        kept = items[:1] if answer is True else []
        for item in items[1:]:
            frame[slot] = item
            if condition(frame, run) is True:
                kept.append(item)
        return kept

    return choose
