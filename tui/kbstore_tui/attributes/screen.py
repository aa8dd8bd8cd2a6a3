"""This screen lists the attributes of a base."""

from collections.abc import Iterator, Sequence
from itertools import islice

from textual import on
from textual.binding import Binding
from textual.content import Content
from textual.widgets import OptionList

from kbstore import Attribute, KnowledgeBase, RuleBase
from kbstore.wording import counted
from kbstore_tui.attributes.form import AttributeForm, fields_of
from kbstore_tui.attributes.words import KINDS
from kbstore_tui.frame.browser import Browser, line, title
from kbstore_tui.frame.screens import UNDO
from kbstore_tui.rule_screens import SHOW_ROW, RuleScreen
from kbstore_tui.widgets.lists import Row
from kbstore_tui.widgets.paragraphs import Paragraph, remark
from kbstore_tui.wording import MUTED, key_of, one_line, padded, plain, rule_text

_SHOWN_RULES = 10


class AttributesScreen(Browser[Attribute], RuleScreen):
    PLACE = "Attributes"
    HELP = """
        An attribute is something that the rules ask about (an input) or conclude (an output). Describing one
        lets kbstore flag values that do not belong, and ask better questions in a session.

        Type values with commas between, and a range as 0 to 120. Saving changes only the fields that you
        changed.
    """
    LOADING = "Reading the attributes"
    ABOUT_ONE = frozenset({"describe"})
    BINDINGS = [
        Binding(
            "e", "describe", "Describe", tooltip="Change its kind, values, question and so on (or Enter)"
        ),
        Binding("escape,q", "back", "Back", tooltip="End the search, or go back"),
        UNDO,
        SHOW_ROW,
    ]

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__(kb)
        self._base = RuleBase.of(())

    def load(self) -> Sequence[Attribute]:
        base = self._base = self.kb.base()
        named = (each for each in base.attributes.values() if each.name not in base.computed)
        return sorted(named, key=lambda each: each.name in base.outputs)

    def identify(self, record: Attribute) -> str:
        return record.name

    def heading(self, records: Sequence[Attribute]) -> Content:
        return plain(counted(len(records), "attribute"), "bold")

    def row(self, record: Attribute) -> list[Paragraph]:
        role = "output" if record.name in self._base.outputs else "input"
        return [(plain(f"{role:8}{KINDS[record.kind]:15}", MUTED), plain(one_line(record.name), "bold"))]

    def explain(self, record: Attribute | None) -> Iterator[Row[str]]:
        if record is None:
            yield line(remark("There are no attributes until there are rules."))
            return
        for field in fields_of(record, record.name in self._base.outputs):
            value = field.choices.get(field.value, field.value)
            yield line((plain(padded(field.label, 10), MUTED), plain(value or "–")))
        using = [rule for rule in self._base if any(part.attribute == record.name for part in rule.parts)]
        yield title(f"Used by {counted(len(using), 'rule')}{', such as' * (len(using) > _SHOWN_RULES)}")
        for rule in islice(using, _SHOWN_RULES):
            marked = [part for part in rule.parts if part.attribute == record.name]
            yield line((plain(f"{key_of(rule)}  ", "bold"), rule_text(rule, marked)), rule.key)

    @on(OptionList.OptionSelected, "#records")
    def action_describe(self) -> None:
        if attribute := self.rows.value:
            self.ask(AttributeForm(self.kb, attribute, is_concluded=attribute.name in self._base.outputs))
