"""Which attribute a name in a model means. Decisions feed each other under several names.

Another table may read a single output by its decision's name or by its own, and one of several as `rate` or
`Offer.rate`. An output whose name is also an input's or another output's is called `Offer.rate`, or `Offer result` if
it is the only one. A decision with no logic is an input.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from kbstore import feel
from kbstore.errors import InputError
from kbstore.feel import tree
from kbstore.feel.reads import path_of
from kbstore.formats.dmn.cells import listed
from kbstore.formats.dmn.model.graph import Model, Node
from kbstore.formats.dmn.model.trees import Path, path_tree, renamed
from kbstore.formats.dmn.model.types import Item, Types
from kbstore.formats.dmn.spelling import name_for
from kbstore.formats.dmn.variables import Variable
from kbstore.formats.xml import Element
from kbstore.rules import Attribute, Formula, parse_attribute


def declared(element: Element) -> Attribute | None:
    """Read the declaration that kbstore wrote on an element."""
    return parse_attribute(text) if (text := element.own("declaration")) else None


def _original(variable: Variable, written: str) -> str | None:
    """Give the name that an export had to change, unless a modeller has changed it since."""
    name = variable.own.name if variable.own else ""
    spellings = {name_for(each).rstrip("_") for each in (name, name.rpartition(".")[2], variable.group)}
    return name if name and written.rstrip("_") in spellings else None


class Names:
    """The variables of a model. Give it all that each decision `reads`, and then `settle` it."""

    def __init__(
        self, models: Sequence[Model], outputs: Mapping[Node, list[Variable]], types: Types, notes: list[str]
    ) -> None:
        self.model, self._outputs, self._types, self._notes = models[0], outputs, types, notes
        nodes = (node for model in models for node in model.nodes)
        self._data = {node.name: node for node in nodes if not (node.box or node.is_function)}
        lines = filter(None, self.model.root.own("declarations").split("\n"))
        self._own = {attribute.name: attribute for attribute in map(parse_attribute, lines)}
        self.inputs: dict[str, Variable] = {}
        self._read: dict[Node, dict[Path, None]] = {node: {} for node in outputs}
        self._foreign: set[str] = set()
        """These names mean an input, or an entry of a filtered item, so no output can have them."""
        self._aliases: dict[str, dict[Variable | Node, None]] = {}
        for node, variables in outputs.items():
            whole = node if variables[1:] else variables[0]
            # Camunda knows a decision by its id, by its variable, and by the names of its outputs.
            for name in (node.name, node.element.get("id"), node.element.child("variable").get("name")):
                self._alias(name, whole)
                for variable in variables:
                    self._alias(variable.entry and f"{name}.{variable.entry}", variable)
            for variable in variables:
                self._alias(variable.entry, variable)
        self.feeder = cache(self._feeder)

    def _alias(self, name: str, meant: Variable | Node) -> None:
        if name:
            self._aliases.setdefault(name, {})[meant] = None

    def reads(self, node: Node, expression: tree.Node) -> None:
        found = feel.Expression(expression).reads
        self._read[node].update(dict.fromkeys(found.paths))
        self._foreign.update(found.filter_names)

    def _feeder(self, reader: Node, name: str) -> Variable | Node | None:
        """Find the output or the whole table that a name means. A stated requirement beats a like-named input."""
        if name in self._data and self.model.root.get("exporter") == "kbstore":
            return None
        every = {m: m if isinstance(m, Node) else m.decision for m in self._aliases.get(name, ())}
        others = {meant: node for meant, node in every.items() if node and node is not reader}
        named = [meant for meant, node in others.items() if node.name == name]
        found = [meant for meant, node in others.items() if node in reader.required]
        if not found and name not in self._data and len(named or every) == 1:
            found = [meant for meant in named or others if (name,) not in self._read[others[meant]]]
            if found:
                self._notes.append(
                    f"{reader.name!r} reads {name!r} from a decision that it does not require."
                )
        found = [meant for meant in found if meant in named] or found
        if len(found) > 1:
            cause = f"decision {reader.name[:60]!r}: {name[:60]!r} could be the output of {len(found)} tables"
            raise InputError(cause, line=reader.element.line)
        return found[0] if found else None

    def _fed(self, reader: Node, path: Path) -> bool:
        return any(self.feeder(reader, ".".join(path[:end])) for end in range(len(path), 0, -1))

    def settle(self) -> None:
        """Find the inputs, and give each output a name of its own."""
        for node, paths in self._read.items():
            for path in (path for path in paths if not self._fed(node, path)):
                self._foreign.add(path[0])
                self.input(path[:1] if self._is_derived(path) else path)
        outputs = [variable for variables in self._outputs.values() for variable in variables]
        uses = Counter(variable.name for variable in outputs)
        uses.update(node.name for node, variables in self._outputs.items() if variables[1:])
        for node, variables in self._outputs.items():
            for variable in variables:
                self._name(node, variable, uses[variable.name] > 1)
        for name, data in self._data.items():
            # A case may give these too. Without a variable, an input is only a box in a diagram.
            if name not in self._foreign and not uses[name] and data.element.child("variable").tag:
                self.input((name,))
        for name in self._own:
            self.computed(name, Item(self.model))
        for name, count in Counter(variable.name for variable in (*outputs, *self.inputs.values())).items():
            if count > 1:
                raise InputError(
                    f"{count} decisions or outputs have the name {name[:60]!r}; rename all but one"
                )

    def _name(self, node: Node, variable: Variable, is_shared: bool) -> None:
        taken = variable.name
        if original := _original(variable, taken):
            variable.name = original
        elif variable.group and (is_shared or taken in self._foreign):
            variable.name = f"{node.name}.{variable.entry}"
        elif taken in self.inputs or any(path[0] == taken for path in self._read[node]):
            variable.name, variable.group = f"{taken} result", taken
            self.input((taken,)).is_column = True
        if variable.name not in (taken, original):
            self._notes.append(f"The name {taken!r} has several uses, so an output is {variable.name!r}.")

    def input(self, path: Path) -> Variable:
        """Give the variable for a name or a path that no decision feeds."""
        name = ".".join(path)
        if name not in self.inputs:
            variable = self.computed(name, Item(self.model))
            if data := self._data.get(path[0]):
                variable.type = self._types.resolve(data.model, data.type_name, path[1:])
                variable.allowed = listed(variable.type.allowed)
                if not path[1:]:
                    variable.own, variable.words = declared(data.element), data.element.own("words")
                    variable.name = _original(variable, name) or name
        return self.inputs[name]

    def computed(self, name: str | Formula, kind: Item) -> Variable:
        """Give the variable for a name or an expression that has no element of its own."""
        name = name.attribute if isinstance(name, Formula) else name
        if name not in self.inputs:
            self.inputs[name] = Variable(name, kind, self._own.get(name))
        return self.inputs[name]

    def variable(self, reader: Node, expression: tree.Node) -> Variable | None:
        """Find the one attribute that an expression names, if it is no more than a name or a path."""
        if not (path := path_of(expression)):
            return None
        meant = self.feeder(reader, ".".join(path))
        if meant or self._fed(reader, path):
            return meant if isinstance(meant, Variable) else None
        return None if self._is_derived(path) else self.input(path)

    def _is_derived(self, path: Path) -> bool:
        """Say whether a path leads into a list or a date, whose members have to be worked out."""
        if not path[1:] or not (data := self._data.get(path[0])) or data.model.is_camunda:
            return False
        above = self._types.resolve(data.model, data.type_name, path[1:-1])
        return bool(above.lists or above.name not in ("", "context") or declared(data.element))

    def resolved(self, reader: Node, expression: tree.Node) -> tree.Node:
        """Give an expression with the names of the base."""

        def meaning(path: Path) -> tree.Node | None:
            if path[0] not in roots:
                return None
            meant = self.feeder(reader, ".".join(path))
            if isinstance(meant, Variable):
                return (
                    path_tree([meant.group, meant.entry])
                    if meant.is_list and meant.group
                    else meant.reference
                )
            if meant:
                return tree.Name(meant.name)
            return tree.Name(self.inputs[path[0]].name) if not path[1:] and path[0] in self.inputs else None

        roots = set(feel.Expression(expression).reads.names)
        return renamed(expression, meaning)

    def all(self) -> Iterable[Variable]:
        """Give the inputs and then the outputs."""
        return *self.inputs.values(), *(variable for each in self._outputs.values() for variable in each)
