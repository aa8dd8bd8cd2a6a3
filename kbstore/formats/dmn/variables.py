"""Which column means which attribute: tables feed each other under several names."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from kbstore.errors import InputError
from kbstore.formats.dmn import feel
from kbstore.formats.dmn.model import Decision, Type, Types, name_of, required_ids
from kbstore.formats.dmn.vocabulary import RANKED, TYPES
from kbstore.formats.truths import meanings_of, respelt_attribute
from kbstore.formats.xml import Element
from kbstore.rules import Attribute, Kind, Policy, Value, parse_attribute
from kbstore.rules.values import composed

_KINDS = {name: kind for kind, name in TYPES.items()} | dict.fromkeys(
    ("integer", "long", "double", "decimal"), Kind.NUMERIC
)


@dataclass(eq=False)
class Variable:
    """An attribute, while the evidence on it is gathered."""

    name: str
    type: Type
    declaration: str = ""
    """As rule text, in a file that kbstore wrote."""
    words: str = ""
    """In such a file, the words for which its booleans stand."""
    decision: Decision | None = None
    policy: Policy = Policy.CONFLICT
    group: str = ""
    default: Value | None = None
    allowed: list[str] = field(default_factory=list)
    kind: Kind | None = None
    """That of the literals seen so far. They decide, since modellers leave `string` on every new column."""

    @property
    def may_be_null(self) -> bool:
        """Whether it is a table's output that is null when no row matches. An input is unknown instead."""
        return bool(self.decision) and self.default is None and self.policy is not Policy.COUNT

    @property
    def spelling(self) -> dict[Value, Value]:
        """The word for each boolean, if it was exported from words."""
        words = ["true", "false", *self.words.split()] if self.words else []
        return {truth: word for word in words for truth in meanings_of([word]).values()}

    def tallies(self, output: Value | None) -> bool:
        """Whether a row's output is read as 1. An attribute has one kind, and a count is a number."""
        return self.policy is Policy.COUNT and isinstance(output, str | bool) and not self.declaration

    def saw(self, kinds: list[Kind]) -> None:
        if kinds and self.type.name.lower().endswith(("date", "time", "duration")):
            raise InputError(
                f"its type is {self.type.name}, and dates, times and durations are not supported"
            )
        for kind in kinds:
            if not kind.is_number and self.policy in (Policy.SUM, Policy.MIN, Policy.MAX):
                raise InputError(f"it is a {TYPES[kind]}, and {self.policy.upper()} is supported for numbers")
            self.kind = self.kind or kind
            if kind is not self.kind:
                raise InputError(f"{self.name[:60]!r} holds both a {TYPES[self.kind]} and a {TYPES[kind]}")

    def attribute(self, notes: list[str]) -> Attribute:
        stated = _KINDS.get(self.type.name)
        if stated and self.kind not in (None, stated) and self.policy is not Policy.COUNT:
            notes.append(f"{self.name!r} has the type {self.type.name}, but its cells make it {self.kind}.")
        limits = self._limits(notes)
        kind = self.kind or stated or next((k for tests in limits for k in tests.kinds), None)
        own = parse_attribute(self.declaration) if self.declaration else Attribute("", inferred=not kind)
        values, span = own.values, own.range
        if limits := [tests for tests in limits if tests.kinds == [kind]]:
            if not any(tests.spans for tests in limits):
                values = tuple(value for tests in limits for value in tests.values)
            elif len(spans := {span for tests in limits for span in tests.spans}) == 1:
                span = spans.pop()
        found = replace(own, name=self.name, kind=kind or own.kind, values=values, range=span)
        if self.decision:
            found = replace(found, policy=self.policy, default=self.default, group=own.group or self.group)
        if self.words and found.kind.all_values:
            return replace(respelt_attribute(found, self.spelling), kind=Kind.SYMBOLIC)
        return found

    def _limits(self, notes: list[str]) -> list[feel.Tests]:
        limits = []
        for text in dict.fromkeys(filter(None, self.allowed)):
            try:
                tests = feel.parse_tests(text)
            except InputError as error:
                if self.decision and self.policy in RANKED:
                    self.decision.refuse(f"the values of {self.name[:60]!r}: {error.cause}")
                notes.append(f"The allowed values of {self.name!r} are not kept: {error.cause}.")
                continue
            if tests and not tests.negated:
                limits.append(tests)
        return limits


class Variables:
    """`outputs` and `inputs` give each table's columns. An input that no cell tests may be None."""

    def __init__(self, root: Element, decisions: list[Decision], notes: list[str]) -> None:
        self._types = Types(root)
        self._notes = notes
        self._data = {name_of(data): data for data in root.all("inputData")}
        self._data |= {name_of(d): d for d in root.all("decision") if not d.all("decisionTable")}
        self._aliases: dict[tuple[str, str | None], dict[Variable, None]] = {}
        """The outputs that go by a name, within the decision of some id, or within any."""
        self._given: dict[str, Variable] = {}
        self.outputs = {decision: self._outputs(decision) for decision in decisions}
        self.inputs = {d: [self._input(d, column) for column in d.table.all("input")] for d in decisions}
        self._add_unused_data()
        self._settle_names()

    def all(self) -> list[Variable]:
        return [*self._given.values(), *(v for outputs in self.outputs.values() for v in outputs)]

    def _outputs(self, decision: Decision) -> list[Variable]:
        columns, policy = decision.table.all("output"), decision.policy
        whole = decision.element.child("variable")
        titles = [decision.name, whole.get("name"), decision.element.get("id")]
        listed = any(column.child("outputValues").text for column in columns)
        outputs = []
        for column in columns:
            own_name, single = column.get("name"), len(columns) == 1
            if not (single or own_name):
                decision.refuse("each of several outputs needs a name", column)
            inherited = self._types.resolve(whole.get("typeRef"), () if single else [own_name])
            stated = self._types.resolve(column.get("typeRef"))
            variable = Variable(decision.name if single else own_name, stated if stated.name else inherited)
            variable.declaration, variable.decision, variable.policy = (
                column.own("declaration"),
                decision,
                policy,
            )
            variable.words = column.own("words")
            variable.group = "" if single else decision.name
            variable.allowed = [column.child("outputValues").text]
            if not variable.allowed[0] and not (listed and policy in RANKED):
                variable.allowed = [stated.allowed or inherited.allowed]
            aliases = [own_name, *(f"{title}.{own_name}" for title in titles), *(titles if single else ())]
            for alias in filter(None, aliases):
                for scope in (None, decision.element.get("id")):
                    self._aliases.setdefault((alias, scope), {})[variable] = None
            outputs.append(variable)
        if policy in RANKED and not any(output.allowed[0] for output in outputs):
            decision.refuse("its hit policy goes by the order of the output values, and it lists none")
        return outputs

    def _input(self, decision: Decision, column: Element) -> Variable | None:
        expression = column.child("inputExpression")
        text = " ".join(composed(expression.text).split())
        name = text.replace("`", "")
        if fed := self._feeder(decision, name, column):
            return fed
        head, *path = [name] if name in self._data else name.split(".")
        quoted = text.count("`") == 2 and text == f"`{name}`"
        if not (
            quoted
            or name in self._data
            or feel.is_name(".".join(["x", *path]) if head in self._data else name)
        ):
            return None
        variable = self._given.get(name) or self._give(name, head, path)
        stated = self._types.resolve(expression.get("typeRef"))
        if stated.name and not variable.type.name:
            variable.type = replace(stated, collection=stated.collection or variable.type.collection)
        variable.allowed.append(column.child("inputValues").text or stated.allowed or variable.type.allowed)
        return variable

    def _give(self, name: str, head: str, path: list[str]) -> Variable:
        data = self._data.get(head) or Element("", None, 0)
        found = self._types.resolve(data.child("variable").get("typeRef"), path)
        own = () if path else (data.own("declaration"), data.own("words"))
        return self._given.setdefault(name, Variable(name, found, *own))

    def _feeder(self, decision: Decision, name: str, column: Element) -> Variable | None:
        """The other table's output that a name refers to. A stated requirement beats a like-named input."""

        def within(scopes: Iterable[str | None]) -> list[Variable]:
            named = (variable for scope in scopes for variable in self._aliases.get((name, scope), ()))
            return [variable for variable in named if variable.decision is not decision]

        found = within(dict.fromkeys(filter(None, required_ids(decision.element))))
        if not found and name not in self._data and (found := within([None])):
            self._notes.append(
                f"{decision.name!r} reads {name!r} from a table that it does not say it requires."
            )
        found = [variable for variable in found if not variable.group and variable.name == name] or found
        if len(found) > 1:
            decision.refuse(f"its input {name[:60]!r} could be the output of {len(found)} tables", column)
        return found[0] if found else None

    def _add_unused_data(self) -> None:
        """A case may give them. Without a variable, an input is only a box in a diagram."""
        used = {variable.name for variable in self.all()}
        for name, data in self._data.items():
            if data.tag == "inputData" and name not in used and data.child("variable").tag:
                variable = self._give(name, name, [])
                variable.allowed.append(variable.type.allowed)
                if variable.type.components:
                    del self._given[name]

    def _settle_names(self) -> None:
        uses = Counter(variable.name for variable in self.all())
        for decision, outputs in self.outputs.items():
            for variable, column in zip(outputs, decision.table.all("output"), strict=True):
                if uses[variable.name] > 1:
                    taken, variable.name = variable.name, f"{decision.name}.{column.get('name') or 'result'}"
                    self._notes.append(
                        f"The name {taken!r} has several uses, so an output is {variable.name!r}."
                    )
        for variable in self.all():
            with suppress(InputError):  # A damaged declaration is reported when the attribute is built.
                original = parse_attribute(variable.declaration).name
                if variable.name.rstrip("_") == feel.name_for(original).rstrip("_"):
                    variable.name = original
        for name, count in Counter(variable.name for variable in self.all()).items():
            if count > 1:
                raise InputError(f"{count} decisions or outputs have the name {name[:60]!r}")
