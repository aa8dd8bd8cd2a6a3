"""This screen ends in a new base."""

from functools import partial
from pathlib import Path

from kbstore import InputError, KnowledgeBase, RuleBase, import_rules
from kbstore.rules import printable
from kbstore.wording import counted
from kbstore_tui.bases.preview import PreviewScreen
from kbstore_tui.frame.forms import Answers, Field, Form
from kbstore_tui.wording import GOOD, plain


class ImportScreen(PreviewScreen):
    def take(self, base: RuleBase) -> None:
        name = Field("name", "Name", "The name of the new base.", Path(self.path).stem)
        form = Form(f"Import {counted(len(base), 'rule')}", "", [name], partial(self._create, base), "Import")
        self.ask(form, partial(self._open, base))

    def _create(self, base: RuleBase, answers: Answers) -> KnowledgeBase:
        store, name = self.app.store, answers["name"]
        if name in store:
            raise InputError(f"there is already a base called {name}; give another name, or update that one")
        message = f"Import {printable(Path(self.path).name)}"
        import_rules(store, base, name, message=message, progress=self.app.jobs.progress)
        return store.kb(name)

    def _open(self, base: RuleBase, kb: KnowledgeBase) -> None:
        app = self.app
        app.open_base(kb)
        app.say(plain(f"✓ Imported {counted(len(base), 'rule')}. Page 6 shows them as a table.", GOOD))
