from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from kbstore.findings import BaseContext, Finding, Fix, Reason, Severity, Table
from kbstore.findings.fixes import value_fix
from kbstore.findings.tables.crossing import Aspect, Crossing, fullest
from kbstore.findings.tables.table import Part, Row
from kbstore.findings.text.expressions import contents, rewording_fix, rules_with
from kbstore.findings.text.shapes import NUMBER, TEXT, TRUTH, look_of, type_of
from kbstore.findings.wording import cell_text, column_name, named, said_once, shown
from kbstore.rules import Conclusion, Formula, Kind, Rule, Value
from kbstore.rules.values import Ambiguous, parse_number, quoted

_TRUTHS = {"true": True, "yes": True, "y": True, "false": False, "no": False, "n": False}
_MOST = 10


class OddType(Finding):
    """The rule has a cell of another type than the rest of its column, or than the rows that are like it: `"true"`
    among truth values, or a word among numbers.

    Inside expressions, it is a name that is compared with a number in one and with text in others. The fix
    changes the type, where the value has a plain counterpart.

    Bad, with one rule for each choice in braces:
        IF zone = {a|b|c|d|e|f} THEN days = {2|3}
        IF zone = g THEN days = two

    Good, with one rule for each choice in braces:
        IF zone = {a|b|c|d|e|f} THEN days = {2|3}
        IF zone = g THEN days = 2
    """

    name = "odd-type"
    severity = Severity.WARNING

    def check_table(self, table: Table) -> Iterator[tuple[Rule, Reason]]:
        said: set[tuple[str, str]] = set()
        outputs = [attribute.name for attribute in table.outputs]
        for attribute in *table.inputs, *table.outputs:
            name = attribute.name
            if attribute.values or attribute.kind not in (Kind.ANY, Kind.SYMBOLIC):
                continue
            # Where values have no types of their own, as in a spreadsheet, their looks must do.
            aspect = _type if attribute.kind is Kind.ANY else _look
            types = table.kept(_Types, name, aspect).rows
            if len(types) < 2:
                continue
            found = list(self._in_column(table, name, types, by_looks=aspect is _look))
            if not found and name in outputs:
                for source in fullest(table, 3):
                    if source != name and source in outputs:
                        found += self._in_families(
                            table, source, name, table.kept(Crossing, source, name, aspect)
                        )
            for rule, reason in found:
                if (rule.key, name) not in said:
                    said.add((rule.key, name))
                    yield rule, reason

    def _in_column(
        self, table: Table, name: str, types: dict[str, set[str]], by_looks: bool
    ) -> Iterator[tuple[Rule, Reason]]:
        usual = max(types, key=lambda each: (len(types[each]), each))
        count = sum(map(len, types.values())) - len(types[usual])
        if count > _MOST or (by_looks and usual == TEXT):
            return
        for own in types.keys() - {usual}:
            for rule in table.in_order(types[own]):
                part = table.part(rule.key, name)
                fix = None if by_looks else _retyped(rule, part, usual)
                if len(types[usual]) >= (1 if fix and len(types) == 2 else 8) * count:
                    message = f"Its cell in {column_name(name)} is {own}, where {_most(count)} have {usual}."
                    # A word among numbers may stand for "any" or "none", and is then used again.
                    strength = 0.75 if fix or count == 1 else 0.4
                    yield rule, self.reason(message, strength=strength, attributes=name, fix=fix)

    def _in_families(
        self, table: Table, source: str, name: str, crossing: Crossing
    ) -> Iterator[tuple[Rule, Reason]]:
        if (
            not crossing.nearly_holds()
            or crossing.confirmations < 4 * crossing.exceptions
            or crossing.faithful < 2
        ):
            return
        for odd, usual in crossing.breaks():
            if len(usual) >= 2 * len(odd) and len(odd) <= 2:
                other = table.first(usual)
                theirs = _described(table.part(other.key, name))
                for rule in table.in_order(odd):
                    part = table.part(rule.key, name)
                    message = (
                        f"Its cell in {column_name(name)} is {_described(part)}, but other rules with"
                        f" {cell_text(table.part(rule.key, source))} have {theirs} there, as {named([other])} does."
                    )
                    fix = _retyped(rule, part, theirs)
                    yield rule, self.reason(message, strength=0.55, attributes=name, others=[other], fix=fix)

    def check_base(self, context: BaseContext) -> Iterator[tuple[Rule, Reason]]:
        uses: dict[str, dict[str, set[Formula]]] = defaultdict(lambda: defaultdict(set))
        for formula in context.base.reads:
            for path, literal in contents(formula).compared:
                uses[path][literal].add(formula)
        for path, literals in uses.items():
            types = Counter[str]()
            for literal, formulas in literals.items():
                types[look_of(literal)] += len(formulas)
            for literal, formulas in literals.items() if len(types) > 1 else ():
                own = look_of(literal)
                count, usual = max((count, each) for each, count in types.items() if each != own)
                if types[own] <= count:
                    message = (
                        f"It compares {path} with {literal}, but other expressions compare it with {usual}."
                    )
                    bare = literal.strip('"')
                    meant = quoted(bare) if usual == TEXT else bare if look_of(bare) == usual else None
                    reason = self.reason(message, strength=0.6 if types[own] < count else 0.35)
                    rules = rules_with(context.comparison, formulas)
                    for rule, said in said_once(rules, reason, context.comparison.index.order):
                        yield rule, replace(said, fix=rewording_fix(rule, literal, meant) if meant else None)


class _Types:
    """This keeps the rows of a table by the type of their cell in one column."""

    def __init__(self, table: Table, name: str, aspect: Aspect) -> None:
        self._table, self._name, self._aspect = table, name, aspect
        self.rows: dict[str, set[str]] = {}
        for keys in table.cells[name].values():
            if own := aspect(table.part(next(iter(keys)), name)):
                self.rows.setdefault(own, set()).update(keys)

    def add(self, key: str, row: Row) -> None:
        if self._name in row and (own := self._aspect(self._table.part(key, self._name))):
            self.rows.setdefault(own, set()).add(key)

    def remove(self, key: str, row: Row) -> None:
        for own, keys in list(self.rows.items()):
            keys.discard(key)
            if not keys:
                del self.rows[own]


def _values(part: Part) -> list[Value]:
    return [part.value] if isinstance(part, Conclusion) else list(part.values)


def _type(part: Part) -> str:
    return _sole({type_of(value) for value in _values(part)})


def _look(part: Part) -> str:
    return _sole({look_of(value) if type_of(value) == TEXT else "" for value in map(_text, _values(part))})


def _text(value: Value) -> str:
    return value if isinstance(value, str) else shown(value)


def _sole(types: set[str]) -> str:
    return types.pop() if len(types) == 1 else ""


def _described(part: Part) -> str:
    own = _type(part)
    return f"{_look(part)} in quotes" if own == TEXT and _look(part) != TEXT else own


def _most(odd: int) -> str:
    return "the other rules" if odd == 1 else "most rules"


def _retyped(rule: Rule, part: Part, usual: str) -> Fix | None:
    value, *more = _values(part)
    text = _text(value)
    meant = {TRUTH: _TRUTHS.get(text.lower()), NUMBER: parse_number(text), TEXT: Ambiguous(text)}.get(usual)
    if more or meant is None or (usual == TEXT and isinstance(value, str)):
        return None
    return value_fix(rule, part.attribute, value, meant)
