"""Names the attributes. A path is the name of what zen gives there, and other values for it get longer names.

A field of the result is the attribute with its dotted path. A value that a later node overwrites is named after its
node, as `total (Node)`. If `total` is both given and computed, the fact is the attribute `given total`, declared
`FROM total`. Give it as `total`, as you would to zen. In tests and scores, the column `total` is the expected
answer and `given total` the fact. In a table of cases, a column named after a field of the result is also the fact
at that path.
"""

from collections.abc import Container, Iterable
from functools import partial

from kbstore import limits
from kbstore.formats.gorules.reading.draft import Draft, Slot, attempt
from kbstore.formats.gorules.zen.data import ABSENT, Data, Path
from kbstore.rules import Opaque


class _Paths:
    """This is a set of paths that knows whether another lies above or below one of them."""

    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self._whole: set[Path] = set()
        self._starts: set[Path] = set()
        for path in paths:
            self.add(path)

    def add(self, path: Path) -> None:
        self._whole.add(path)
        self._starts.update(path[:end] for end in range(1, len(path)))

    def nests(self, path: Path) -> bool:
        return path in self._starts or any(path[:end] in self._whole for end in range(1, len(path)))

    def meets(self, path: Path) -> bool:
        return path in self._whole or self.nests(path)


def unique(name: str, taken: Container[str]) -> str:
    number, found = 1, name
    while found in taken:
        found = f"{name} {(number := number + 1)}"
    return found


def _finals(draft: Draft, result: Data) -> dict[Slot, Path]:
    """Find or add the slot for each path of the result."""
    leaves = dict(result.leaves())
    if _is_open(leaves.pop((), None)):
        # Any field may have come through, changed or not.
        for path in [slot.path for slot in draft.slots.values() if slot.is_field and slot.node is not None]:
            if isinstance(data := attempt(partial(result.at, path), ""), Data) and data is not ABSENT:
                leaves.setdefault(path, data)
    paths, finals = _Paths(leaves), dict[Slot, Path]()
    for path, data in leaves.items():
        value = attempt(data.term, ".".join(path))
        slot = None if isinstance(value, Opaque) else draft.slot_of(value.node)
        if slot is None or slot.node is None or slot.path != path or not slot.is_field or paths.nests(path):
            draft.store(slot := Slot(path, "result"), value, (), f"result {'.'.join(path)}")
        finals[slot] = path
    return finals


def _is_open(root: Data | None) -> bool:
    return root is not None and not (type(root) is Data and root.term().type == "list")


def _comes_through(result: Data, path: Path) -> bool:
    return attempt(lambda: result.at(path) is ABSENT, "") is not True


def names_of(draft: Draft, result: Data) -> dict[Slot, str]:
    finals = _finals(draft, result)
    names = {slot: ".".join(path) for slot, path in finals.items()}
    taken, is_open = _Paths(finals.values()), result.is_computed and _is_open(result)
    facts = [slot for slot in draft.slots.values() if slot.node is None]
    # A path that the result does not have goes to the latest value for it.
    fields = [slot for slot in draft.slots.values() if slot.node is not None and slot.is_field]
    for slot in reversed(fields):
        if slot not in names and not taken.meets(slot.path) and not _comes_through(result, slot.path):
            names[slot] = ".".join(slot.path)
            taken.add(slot.path)
    for slot in facts:
        names[slot] = ("given " if is_open or taken.meets(slot.path) else "") + ".".join(slot.path)
    used = {part for name in names.values() for part in (name, name.partition(".")[0])}
    for slot in draft.slots.values():
        if slot not in names:
            name = f"{' '.join(slot.path)} ({slot.node})" if slot.is_field else slot.path[0]
            names[slot] = unique(
                " ".join(name.replace(".", " ").split())[: limits.NAME_CHARACTERS - 10], used
            )
            used.add(names[slot])
    return names
