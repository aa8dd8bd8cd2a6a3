"""The editor's text is a rule, lines that declare attributes, or both."""

import re
from typing import NamedTuple

from kbstore import Edit, InputError, Rule, parse_rule
from kbstore.rules.text.reading import parse_declaration
from kbstore.rules.text.rewriting import parse_rewrite

DECLARATION = re.compile(r"^ *ATTRIBUTE +(?!(?:IN|IS|NOT) |[ =<>!]).*", re.IGNORECASE | re.MULTILINE)


class Draft(NamedTuple):
    old: Rule | None
    text: str | None
    """This is the rule's text, or None if there are only declarations."""
    declarations: list[str]
    whole: bool
    """The text is all that there is to the rule, unless it names what to remove after WITHOUT."""

    @classmethod
    def of(cls, text: str, old: Rule | None) -> "Draft":
        """Check the syntax. An error's column counts through all of the text."""
        lines = list(DECLARATION.finditer(text))
        for line in lines:
            try:
                parse_declaration(line[0])
            except InputError as error:
                error.column = error.column and error.column + line.start()
                raise
        declarations = [line[0] for line in lines]
        rest = DECLARATION.sub(lambda line: " " * len(line[0]), text)
        if lines and not old and rest.strip().upper() in ("", "IF"):
            return cls(old, None, declarations, True)
        if old:
            return cls(old, rest, declarations, not parse_rewrite(rest).dropped)
        parse_rule(rest)
        return cls(old, rest, declarations, True)

    def added_to(self, edit: Edit) -> Edit:
        for declaration in self.declarations:
            edit.declare(declaration)
        if self.text and self.old:
            edit.replace(self.old, self.text, whole=self.whole)
        elif self.text:
            edit.add(self.text)
        return edit
