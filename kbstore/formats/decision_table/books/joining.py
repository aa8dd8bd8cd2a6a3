"""Makes one base of the tables of a file, which may be just one.

Each table has its own policy and group. Two tables may conclude one attribute if they have the same policy and it
does not pick a winner. Otherwise the import stops, until `--policy` or a declaration says how to read their rules as
one list. If tables share keys, each key gets its table's name, as in `Risk.1`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from kbstore import limits
from kbstore.errors import InputError, not_found, one_of, sheet_of
from kbstore.formats.decision_table.books.finding import Found
from kbstore.formats.decision_table.books.kinds import declare_kinds
from kbstore.formats.decision_table.books.naming import TAG, spell_alike, table_names
from kbstore.formats.decision_table.books.options import options_for
from kbstore.formats.decision_table.layout import Layout, Role, likeness
from kbstore.formats.decision_table.reading import Reader
from kbstore.formats.decision_table.roles import complete, first_layout
from kbstore.formats.decision_table.summary import columns_read, further_facts
from kbstore.formats.format import ReadOptions
from kbstore.formats.sheets.table import Table
from kbstore.rules import Attribute, Kind, Policy, Rule, RuleBase
from kbstore.rules.origin import sole


def rule_base(found: Found, options: ReadOptions) -> RuleBase:
    everything = []
    for table in found.tables:
        with _within(table):
            everything.append(first_layout(table, options))
    layouts = [layout for layout in everything if layout.table.rows]
    # A DMN table with no rows is still a decision, and its export declares it.
    if not layouts and not any(a.exact for layout in everything for a in layout.declared.values()):
        raise InputError("it holds no rules", line=found.tables[0].header_row)
    shares = options_for(layouts, options)
    for layout, share in zip(layouts, shares, strict=True):
        with _within(layout.table):
            complete(layout, share)
    literal = [
        [{c.position for c in t.named(n)} for n in (o.text, o.lists)]
        for t, o in zip(layouts, shares, strict=True)
    ]
    notes = [*found.notes, *spell_alike(everything)]
    names = table_names(layouts)
    attributes = _declared(everything)
    policies = _policies(layouts, names, attributes, overridden=bool(options.policy))
    for name, group in _groups(layouts).items():
        attributes.setdefault(name, Attribute(name, inferred=True, policy=policies[name], group=group))
    columns = list(
        dict.fromkeys(n for t in layouts for role in (Role.INPUT, Role.OUTPUT) for n in t.names(role))
    )
    attributes |= _of_kinds(options, columns, attributes)
    shared: dict[str, Attribute] = dict(attributes) if any(t.declared for t in everything) else {}
    readers = []
    for layout, (text, lists) in zip(layouts, literal, strict=True):
        with _within(layout.table):
            readers.append(Reader(layout, options, text, lists, columns, attributes, shared))
    shared |= {name: attribute for name, attribute in attributes.items() if name not in shared}
    labels = set().union(*(reader.labels for reader in readers))
    tables = [reader.rules(labels - reader.labels) for reader in readers]
    declare_kinds(shared, readers)
    origin = sole(origin for layout in everything for origin in layout.origins)
    rules = (
        _tagged(tables, names, notes, is_export=bool(origin)) if len(tables) > 1 else next(iter(tables), [])
    )
    base = RuleBase.of(rules, shared.values(), origin=origin)
    for name, layout, reader in zip(names, layouts, readers, strict=True):
        own = [columns_read(layout, reader.inputs, base, options), *reader.notes(base)]
        notes += (f"Table {name!r}: {note}" if len(tables) > 1 else note for note in own)
    return replace(base, notes=(*notes, *further_facts(base, columns)))


@contextmanager
def _within(table: Table) -> Iterator[None]:
    """An error that names no row still names its sheet."""
    try:
        yield
    except InputError as error:
        if error.line is None and sheet_of(table.header_row):
            error.line = table.header_row
        raise


def _declared(layouts: Sequence[Layout]) -> dict[str, Attribute]:
    declared: dict[str, Attribute] = {}
    for layout in layouts:
        for name, attribute in layout.declared.items():
            if declared.setdefault(name, attribute) != attribute:
                raise InputError(
                    f"{name!r} is declared twice, in different ways; make the two agree, or delete one",
                    line=layout.table.header_row,
                )
    return declared


def _of_kinds(
    options: ReadOptions, columns: Sequence[str], attributes: dict[str, Attribute]
) -> dict[str, Attribute]:
    """Declare the kinds that the options give. They come first, since they decide how cells are read."""
    names, declared = {likeness(name): name for name in columns}, {}
    for given, kind in (options.kinds or {}).items():
        name = given if given in columns else names.get(likeness(given))
        if name is None:
            raise not_found("input or output", given, columns)
        chosen = Kind(one_of("kind", kind, [each.value for each in Kind]))
        declared[name] = replace(attributes.get(name) or Attribute(name), kind=chosen, inferred=False)
    return declared


def _policies(
    layouts: Sequence[Layout], names: Sequence[str], declared: dict[str, Attribute], *, overridden: bool
) -> dict[str, Policy]:
    """An attribute has one policy, so two tables may conclude it only if their rules can stand together."""
    first: dict[str, tuple[Policy, str]] = {}
    for layout, table in zip(layouts, names, strict=True):
        policy = layout.policy or Policy.CONFLICT
        for name in layout.names(Role.OUTPUT):
            earlier, other = first.setdefault(name, (policy, table))
            if other == table or overridden or name in declared or (earlier is policy and not policy.picks):
                continue
            how = (
                f"each by the policy {policy}"
                if earlier is policy
                else f"by the policies {earlier} and {policy}"
            )
            raise InputError(
                f"the tables {other!r} and {table!r} both conclude {name[:60]!r}, {how}; "
                "rename one of the columns, "
                "choose a sheet with --sheet, or give --policy to read their rules as one list",
                line=layout.table.header_row,
            )
    return {name: policy for name, (policy, _) in first.items()}


def _groups(layouts: Sequence[Layout]) -> dict[str, str]:
    """Give each output its group. Tables that share an output share their group."""
    members: dict[str, list[str]] = {}
    for layout in layouts:
        outputs = layout.names(Role.OUTPUT)
        for together in [[name] for name in outputs] if layout.declared else [outputs]:
            joined = list(dict.fromkeys(other for name in together for other in members.get(name, [name])))
            members |= dict.fromkeys(joined, joined)
    for layout in layouts:
        tested = set(layout.names(Role.INPUT))
        for name in layout.names(Role.OUTPUT):
            if not tested.isdisjoint(
                members[name]
            ):  # Outputs that lead to each other are not decided at once.
                members |= {other: [other] for other in members[name]}
    # No other table of a base has the same outputs, whereas sheets and files share names and change them.
    return {name: "-".join(own)[: limits.NAME_CHARACTERS] * (len(own) > 1) for name, own in members.items()}


def _tagged(tables: list[list[Rule]], names: list[str], notes: list[str], *, is_export: bool) -> list[Rule]:
    """Tag each rule with its table. Where tables share keys, their names go before them."""
    uses = Counter(rule.key for rules in tables for rule in rules if rule.key)
    tagged = []
    for name, rules in zip(names, tables, strict=True):
        # In an export a repeated key is a copied row, which the base then refuses.
        prefix = f"{name.replace(' ', '_')}." if not is_export and any(uses[r.key] > 1 for r in rules) else ""
        if prefix:
            example = prefix + next(rule.key for rule in rules if rule.key)
            notes.append(
                f"Table {name!r}: Its keys occur in another table too, so they became {example} and so on."
            )
        for rule in rules:
            tags = rule.tags if any(tag.startswith(TAG) for tag in rule.tags) else (*rule.tags, TAG + name)
            tagged.append(replace(rule, key=rule.key and prefix + rule.key, tags=tags))
    return tagged
