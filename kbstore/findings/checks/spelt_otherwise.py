from collections.abc import Iterator, Mapping
from dataclasses import replace

from kbstore.findings import BaseContext, Finding, Reason, Severity
from kbstore.findings.context.columns import users_of
from kbstore.findings.fixes import value_fix
from kbstore.findings.text.vocabularies import Stray, strays
from kbstore.findings.wording import column_name, said_once, shown
from kbstore.rules import Rule, RuleBase


class SpeltOtherwise(Finding):
    """The rule has a value that another column spells otherwise, where the two columns share their other values.

    That column may be in another table or, when `check` is given several files or a folder, in another file. The
    fix takes its spelling.

    Bad, with one rule for each choice in braces:
        IF task = {review|approve|archive|publish} THEN team = editors
        IF job = {review|approve|archive} THEN days = 2
        IF job = pubish THEN days = 5

    Good, with one rule for each choice in braces:
        IF task = {review|approve|archive|publish} THEN team = editors
        IF job = {review|approve|archive} THEN days = 2
        IF job = publish THEN days = 5
    """

    name = "spelt-otherwise"
    title = "Spelt two ways"
    severity = Severity.WARNING

    def check_base(self, context: BaseContext) -> Iterator[tuple[Rule, Reason]]:
        columns, tables = context.columns, _tables(context.base)
        if len(set().union(*tables.values())) < 2:
            return
        for stray in strays({name: column.words for name, column in columns.items()}):
            column = columns[stray.place]
            if tables[stray.place] != tables[stray.other] and not column.attribute.values:
                rules = [rule for rule in column.rules(stray.word) if rule.key not in column.suspected]
                yield from self._told(rules, stray.place, stray, column_name(stray.other))

    def across(self, bases: Mapping[str, RuleBase]) -> Iterator[tuple[str, Rule, Reason]]:
        """Compare the bases of several files, and yield each reason with its file and rule."""
        users = {
            (file, name): {value: keys for value, keys in values.items() if isinstance(value, str)}
            for file, base in bases.items()
            for name, values in users_of(base).items()
        }
        counts = {place: {word: len(keys) for word, keys in words.items()} for place, words in users.items()}
        for stray in strays(counts):
            (file, name), (other_file, other) = stray.place, stray.other
            if file != other_file and stray.word not in bases[file].attributes[name].values:
                rules = [bases[file].by_key[key] for key in sorted(set(users[file, name][stray.word]))]
                where = f"{column_name(other)} in {other_file}"
                yield from ((file, rule, reason) for rule, reason in self._told(rules, name, stray, where))

    def _told(
        self, rules: list[Rule], name: str, stray: Stray[object], where: str
    ) -> Iterator[tuple[Rule, Reason]]:
        message = (
            f"{shown(stray.word)} is spelt {shown(stray.right)} by {where}, which has the same other values."
        )
        reason = self.reason(message, strength=0.7, attributes=name)
        for rule, said in said_once(rules, reason, lambda rule: rule.digest):
            yield rule, replace(said, fix=value_fix(rule, name, stray.word, stray.right))


def _tables(base: RuleBase) -> dict[str, set[str]]:
    """Give the tables that each attribute is a column of."""
    tables = {name: set[str]() for name in base.attributes}
    for name, output in (*((n, n) for n in base.usage.concluded), *(link[:2] for link in base.usage.links)):
        tables[name].add(base.attributes[output].group or output)
    return tables
