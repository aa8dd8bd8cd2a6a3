"""Keeps a knowledge base loaded in a host's clipspy environment. docs/engines.md shows it in use."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Any, Protocol, Self

from kbstore.errors import InputError, UndecidedError
from kbstore.formats.clips.constructs import Translator, runtime
from kbstore.formats.truths import Spellings, meanings_of, reversed_spellings, truths, with_booleans
from kbstore.inference import Engine
from kbstore.rules import Kind, Policy, RuleBase, Value, difference, quote
from kbstore.rules.values import in_order, spell

# Facts stay inside CLIPS, because clipspy 1.0 never frees one that it has handed to Python.
_CONSULTING = """\
(deffunction kb-ask (?case $?pairs)
  (loop-for-count (?n (div (length$ ?pairs) 2))
    (assert (kb-fact (case ?case) (attribute (nth$ (- (* 2 ?n) 1) ?pairs)) (value (nth$ (* 2 ?n) ?pairs)))))
  (assert (kb-case (id ?case)))
  TRUE)

(deffunction kb-report (?case ?attribute)
  (do-for-fact ((?result kb-result)) (and (eq ?result:case ?case) (eq ?result:attribute ?attribute))
    (return (create$ ?result:conflict ?result:values)))
  (create$))

(deffunction kb-fired (?case)
  (bind ?keys (create$))
  (do-for-all-facts ((?hit kb-hit)) (eq ?hit:case ?case) (bind ?keys (create$ ?keys ?hit:rule)))
  ?keys)

(deffunction kb-forget (?case)
  (do-for-all-facts ((?open kb-case)) (eq ?open:id ?case) (retract ?open))
  (do-for-all-facts ((?fact kb-hit kb-result kb-withheld kb-fact)) (eq ?fact:case ?case) (retract ?fact))
  TRUE)"""


def _for_clips(value: Value) -> Value:
    """clipspy goes by a value's exact type, and CLIPS has no dates."""
    return (
        str(value) if isinstance(value, date | str) else float(value) if isinstance(value, float) else value
    )


class Source(Protocol):
    """What the adapter needs of a KnowledgeBase."""

    @property
    def revision(self) -> int: ...

    def base(self, at: int | None = None) -> RuleBase: ...


@dataclass(frozen=True)
class Changes:
    """The names of the CLIPS rules that a sync touched."""

    defined: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.defined or self.removed)


@dataclass(frozen=True)
class Answer:
    values: dict[str, tuple[Value, ...]]
    fired: tuple[str, ...]
    conflicts: tuple[str, ...]


class ClipsAdapter:
    """An adapter keeps a stored base loaded in your own clipspy environment. `with` closes it.

    It loads the base into the module MAIN, under names that start with `prefix`, and touches nothing else. Give
    each base its own prefix. It raises `InputError` for a base that CLIPS cannot run.
    """

    def __init__(self, kb: Source, environment: Any, *, prefix: str = "kb") -> None:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", prefix):
            raise InputError(f"a prefix is a letter and then letters, digits or _, and {prefix!r} is not")
        self.environment = environment
        self.prefix = prefix
        self.revision: int = 0
        """The revision that the environment holds."""
        self._kb = kb
        self._base = self._stored = RuleBase.of([])
        self._truths: Spellings = {}
        self._reader: Engine | None = None
        """Reads facts as kbstore does, whatever their letter case or type."""
        self._shared = runtime(prefix, _CONSULTING)
        self._templates = {source.split()[1] for source in self._shared if source.startswith("(deftemplate")}
        self._sources: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self._control: set[str] = set()
        self._positions: dict[str, int] = {}
        with self._in_main():
            if taken := self._reserved():
                raise InputError(f"the environment already has {taken[0].name}; choose another prefix")
            for source in self._shared:
                environment.build(source)
        try:
            self.sync()
        except BaseException:
            self.close()
            raise

    def sync(self) -> Changes:
        """Move to the newest revision, between cases. A refusal leaves the environment as it was.

        Only the CLIPS rules whose source has changed are defined again. The result names them as `defined` and
        `removed`.
        """
        revision = self._kb.revision
        if revision == self.revision:
            return Changes()
        stored = self._kb.base(at=revision)
        base = with_booleans(stored, spellings := truths(stored))
        change, translator = difference(self._base, base), Translator(base, self.prefix)
        # Positions only order rules, so gaps do no harm, and a removal need not renumber the rest.
        positions = {} if change.reordered else dict(self._positions)
        last = max(positions.values(), default=-1)
        positions.update(
            (r.key, n) for n, r in enumerate(base if change.reordered else change.added, last + 1)
        )
        # Whether an expression can be exported also depends on the expressions that feed it.
        widely = change.reordered or change.attributes or base.outputs != self._base.outputs or base.reads
        rules = {r.key: translator.rule(r, positions[r.key]) for r in (base if widely else change.incoming)}
        control = dict(translator.control())

        wanted = dict(rules.values()) | control
        defined = {name: source for name, source in wanted.items() if self._sources.get(name) != source}
        removed = [*(self._names[rule.key] for rule in change.removed), *sorted(self._control - {*control})]
        with self._in_main():
            for name in removed:
                self.environment.find_rule(name).undefine()
                del self._sources[name]
            for source in defined.values():
                self.environment.build(source)
        self._sources |= defined
        self._names |= {key: construct.name for key, construct in rules.items()}
        for rule in change.removed:
            del self._names[rule.key]
            positions.pop(rule.key, None)
        self._base, self._control, self._positions, self.revision = base, {*control}, positions, revision
        self._stored, self._truths = stored, spellings
        self._reader = self._reader and self._reader.updated(stored)
        return Changes(tuple(defined), tuple(removed))

    def infer(self, facts: Mapping[str, Any]) -> Answer:
        """Assert a case, run the environment, the host's rules included, and retract the case's facts.

        The facts are read as `Engine.infer` reads them. The result has `values`, `fired` and `conflicts`.
        """
        self._reader = self._reader or Engine(self._stored)
        given = self._reader.infer(facts).facts
        for name in given.keys() & self._truths.keys():
            meanings = meanings_of(map(str, given[name]))
            given[name] = tuple(meanings.get(value, value) for value in given[name])
        given = {name: tuple(map(_for_clips, values)) for name, values in given.items()}
        with self._in_main():
            case = self.environment.eval("(gensym*)")
            try:
                self._call("ask", case, *(part for name in given for v in given[name] for part in (name, v)))
                self.environment.run()
                return self._answer(case)
            finally:
                self._call("forget", case)

    def close(self) -> None:
        """Remove the adapter's constructs and facts, but for templates that the host's own rules still use."""
        with self._in_main():
            for construct in reversed(self._reserved()):
                if construct.name in self._templates:
                    self.environment.eval(
                        f"(do-for-all-facts ((?fact {construct.name})) TRUE (retract ?fact))"
                    )
                if construct.deletable:
                    construct.undefine()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _call(self, function: str, *arguments: Any) -> Any:
        return self.environment.call(f"{self.prefix}-{function}", *arguments)

    def _answer(self, case: Any) -> Answer:
        values, conflicts, words = {}, [], reversed_spellings(self._truths)
        for name in self._base.outputs:
            if not (report := self._call("report", case, name)):
                raise UndecidedError(
                    f"CLIPS halted before it had settled {quote(name)}; see whether your own rules halt or fail"
                )
            conflict, *found = report
            if found:
                # Booleans come back as symbols, which are a subclass of str.
                values[name] = tuple(v == "TRUE" if type(v) is type(conflict) else v for v in found)
                attribute = self._base.attributes[name]
                if attribute.kind is Kind.DATE and attribute.policy is not Policy.COUNT:
                    values[name] = tuple(map(date.fromisoformat, found))
                if name in words:
                    values[name] = tuple(words[name].get(v, spell(v)) for v in values[name])
                if attribute.policy not in (Policy.RULE_ORDER, Policy.OUTPUT_ORDER):
                    values[name] = tuple(in_order(set(values[name])))  # As kbstore lists them.
            if conflict == "TRUE":
                conflicts.append(name)
        fired = sorted(set(self._call("fired", case)), key=self._positions.__getitem__)
        return Answer(values, tuple(fired), tuple(conflicts))

    def _reserved(self) -> list[Any]:
        """The constructs with names that the adapter uses, each after those that it needs."""
        environment, shared = self.environment, {source.split()[1] for source in self._shared}
        starts = f"{self.prefix}-rule-", f"{self.prefix}-settle-"
        found = [each for each in (*environment.templates(), *environment.functions()) if each.name in shared]
        return found + [rule for rule in environment.rules() if rule.name.startswith(starts)]

    @contextmanager
    def _in_main(self) -> Iterator[None]:
        module = self.environment.current_module
        self.environment.current_module = self.environment.find_module("MAIN")
        try:
            yield
        finally:
            self.environment.current_module = module
