"""This is the terminal app, in which experts review rules, edit them and try cases. See docs/reviewing.md."""

from kbstore import Store
from kbstore_tui.app import KBStoreApp
from kbstore_tui.wording import DEMO_TIP

__all__ = ["KBStoreApp", "run"]


def run(store: Store, name: str | None = None, *, is_demo: bool = False) -> int:
    """Opens a base's review queue, or the list of bases, and returns an exit status once the user leaves."""
    app = KBStoreApp(store, name)
    if is_demo:
        app.say(DEMO_TIP)
    app.run()
    return app.return_code or 0
