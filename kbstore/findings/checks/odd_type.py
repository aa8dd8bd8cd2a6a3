from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from kbstore.findings import BaseContext, Column, Finding, Fix, Reason, Severity, Table
from kbstore.findings.fixes import value_fix
from kbstore.findings.tables.crossing import Aspect, Crossing, fullest
from kbstore.findings.tables.sorting import Sorting
from kbstore.findings.tables.table import Keys, Part
from kbstore.findings.text.expressions import contents, rewording_fix, rules_with
from kbstore.findings.text.shapes import NUMBER, TEXT, TRUTH, look_of, type_of
from kbstore.findings.wording import cell_text, column_name, named, said_once
from kbstore.rules import Conclusion, Formula, Kind, Rule, Value
from kbstore.rules.values import Ambiguous, parse_number, quoted, spell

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
    title = "Wrong kind of value"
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
            types = table.kept(Sorting, name, aspect).rows
            if len(types) < 2:
                continue
            found = list(self._in_column(table, name, types))
            for source in fullest(table, 3) if name in outputs else ():
                if source != name and source in outputs:
                    found += self._in_families(table, source, name, aspect)
            for rule, reason in sorted(found, key=lambda each: -each[1].strength):
                if (rule.key, name) not in said:
                    said.add((rule.key, name))
                    yield rule, reason

    def _in_column(self, table: Table, name: str, types: dict[str, Keys]) -> Iterator[tuple[Rule, Reason]]:
        usual = max(types, key=lambda each: (len(types[each]), each))
        count = sum(map(len, types.values())) - len(types[usual])
        for own in types.keys() - {usual} if count <= _MOST else ():
            for rule in table.in_order(types[own]):
                fix = _retyped(rule, table.part(rule.key, name), usual)
                if len(types[usual]) < (1 if fix else 8) * count or (usual == TEXT and count > 1):
                    continue
                others = "the other rules" if count == 1 else "most rules"
                message = f"Its cell in {column_name(name)} is {own}, where {others} have {usual}."
                # Text may be anything. A word among numbers may stand for "none", and is then used again.
                strength = 0.1 if usual == TEXT else 0.75 if fix or count == 1 else 0.3
                severity = Severity.WARNING if strength > 0.5 else Severity.INFO
                yield (
                    rule,
                    self.reason(message, severity=severity, strength=strength, attributes=name, fix=fix),
                )

    def _in_families(
        self, table: Table, source: str, name: str, aspect: Aspect
    ) -> Iterator[tuple[Rule, Reason]]:
        """In a table of names and values, the name settles the type of the value."""
        crossing = table.kept(Crossing, source, name, aspect)
        if not crossing.nearly_holds() or crossing.confirmations < 4 * crossing.exceptions:
            return
        for odd, usual in crossing.breaks() if crossing.faithful >= 2 else ():
            other = table.first(usual)
            theirs = aspect(table.part(other.key, name))
            for rule in table.in_order(odd) if len(odd) <= 2 and len(usual) > len(odd) else ():
                part = table.part(rule.key, name)
                message = (
                    f"Its cell in {column_name(name)} is {aspect(part)}, but other rules with"
                    f" {cell_text(table.part(rule.key, source))} have {theirs} there, as {named([other])} does."
                )
                fix = _retyped(rule, part, theirs)
                yield rule, self.reason(message, strength=0.55, attributes=name, others=[other], fix=fix)

    def check_base(self, context: BaseContext) -> Iterator[tuple[Rule, Reason]]:
        yield from self._in_expressions(context)
        yield from self._truths_as_text(context)

    def _truths_as_text(self, context: BaseContext) -> Iterator[tuple[Rule, Reason]]:
        """Where types count, a seldom used input may well be tested for a truth in the wrong way."""
        tested = context.base.usage.tested
        ways = {name: _way(column) for name, column in context.columns.items() if name in tested}
        counts = Counter(filter(None, ways.values()))
        for name, way in ways.items() if context.base.is_exact and len(counts) > 1 else ():
            most, usual = max((count, each) for each, count in counts.items() if each != way)
            column = context.columns[name]
            if way and counts[way] <= most and sum(column.uses.values()) <= 3:
                message = (
                    f"It tests {column_name(name)} for {way}, where other inputs are tested for {usual}."
                )
                reason = self.reason(message, severity=Severity.INFO, strength=0.15, attributes=name)
                yield from ((rule, reason) for value in column.uses for rule in column.rules(value))

    def _in_expressions(self, context: BaseContext) -> Iterator[tuple[Rule, Reason]]:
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


def _way(column: Column) -> str:
    """Say how a column writes yes and no, if it has nothing else."""
    if not (0 < len(column.uses) <= 2 and all(str(value).lower() in _TRUTHS for value in column.uses)):
        return ""
    if column.words:
        return "yes or no as text" if look_of(min(column.words)) == TEXT else "true or false as text"
    # An expression that is a whole condition is no input.
    return "" if column.attribute.inferred else TRUTH


def _values(part: Part) -> list[Value]:
    values = [part.value] if isinstance(part, Conclusion) else part.values
    return [value for value in values if not isinstance(value, Formula)]


def _type(part: Part) -> str:
    if isinstance(part, Conclusion) and isinstance(part.value, Formula):
        return _result(part.value)
    return _sole(map(type_of, _values(part)))


@lru_cache(maxsize=2**12)
def _result(formula: Formula) -> str:
    from kbstore.feel import guess_types

    return {"number": NUMBER, "boolean": TRUTH}.get(guess_types(formula.expression.tree).result or "", "")


def _look(part: Part) -> str:
    return _sole(look_of(str(value)) for value in _values(part))


def _sole(types: Iterable[str]) -> str:
    """A list of several types is odd in itself."""
    return " and ".join(sorted(set(types)))


def _retyped(rule: Rule, part: Part, usual: str) -> Fix | None:
    if len(values := _values(part)) != 1:
        return None
    (value,) = values
    text = spell(value)[:]
    counterparts = {TRUTH: _TRUTHS.get(text.lower()), NUMBER: parse_number(text)}
    meant = Ambiguous(text) if usual == type_of(text) != TEXT else counterparts.get(usual)
    return None if meant is None else value_fix(rule, part.attribute, value, meant)
