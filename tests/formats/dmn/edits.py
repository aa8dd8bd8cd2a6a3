"""Random edits to a base that was read from DMN."""

from dataclasses import replace

from kbstore.rules import Condition, Formula, Kind, equals, formula
from kbstore.rules.values import Quoted

TEXT = Quoted("R&D <é€> 'new'")


def rows(base):
    return [rule for rule in base if rule.conditions]


def with_part(rule, old, new):
    def swapped(parts):
        return tuple(new if part is old else part for part in parts)

    return replace(rule, conditions=swapped(rule.conditions), conclusions=swapped(rule.conclusions))


def input_cell(base, random):
    pairs = [
        (r, c) for r in base for c in r.conditions if c.values and all(isinstance(v, str) for v in c.values)
    ]
    if pairs:
        rule, test = random.choice(pairs)
        return base.edited([with_part(rule, test, replace(test, values=test.values | {TEXT}))])
    return None


def output_cell(base, random):
    pairs = [(r, c) for r in rows(base) for c in r.conclusions if isinstance(c.value, Quoted)]
    if pairs:
        rule, part = random.choice(pairs)
        return base.edited([with_part(rule, part, replace(part, value=TEXT))])
    return None


def expression(base, random):
    def editable(each):
        return isinstance(each, Formula) and not each.opaque and '"' in each and '@"' not in each

    def changed(each):
        head, _, tail = each.source.rpartition('"')
        return formula(f'{head}x"{tail}')

    edits = [
        (r, c, replace(c, value=changed(c.value))) for r in base for c in r.conclusions if editable(c.value)
    ]
    edits += [
        (r, c, replace(c, attribute=changed(c.attribute.formula).attribute))
        for r in base
        for c in r.conditions
        if c == equals(c.attribute, True) and editable(getattr(c.attribute, "formula", None))
    ]
    if edits:
        return base.edited([with_part(*random.choice(edits))])
    return None


def dropped_test(base, random):
    if rows(base):
        rule = random.choice(rows(base))
        return base.edited([replace(rule, conditions=rule.conditions[1:])])
    return None


def note(base, random):
    if base.rules:
        return base.edited([replace(random.choice(base.rules), note=TEXT)])
    return None


def added(base, random):
    if rows(base):
        return base.edited([replace(random.choice(rows(base)), key=random.choice(["new", "1 new"]))])
    return None


def removed(base, random):
    if rows(base)[1:]:
        return base.edited(remove=[random.choice(rows(base)).key])
    return None


def moved(base, random):
    if rows(base):
        key = random.choice(rows(base)).key
        return base.arranged([key, *(other for other in base.by_key if other != key)])
    return None


def new_input(base, random):
    if rows(base):
        rule = random.choice(rows(base))
        return base.edited(
            [replace(rule, conditions=(*rule.conditions, Condition("novel", frozenset([TEXT]))))]
        )
    return None


def default(base, random):
    names = sorted({c.attribute for rule in rows(base) for c in rule.conclusions})
    if texts := [base.attributes[name] for name in names if base.attributes[name].kind is Kind.SYMBOLIC]:
        return base.edited(declare=[replace(random.choice(texts), default=TEXT)])
    return None


def listed(base, random):
    if lists := [a for a in base.attributes.values() if a.values and a.kind is Kind.SYMBOLIC]:
        attribute = random.choice(lists)
        return base.edited(declare=[replace(attribute, values=(*attribute.values, TEXT))])
    return None


ONE_LINE = (input_cell, output_cell, expression)
ALL = (*ONE_LINE, dropped_test, note, added, removed, moved, new_input, default, listed)
