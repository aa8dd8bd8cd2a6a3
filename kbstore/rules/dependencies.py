"""The order in which concluded attributes can be settled."""

from collections.abc import Iterable, Mapping

from kbstore.errors import InputError
from kbstore.rules.attributes import Attribute, Policy
from kbstore.rules.sources import read_links, reads_of
from kbstore.rules.usage import Usage
from kbstore.rules.values import quote

Graph = dict[str, dict[str, None]]
"""For each concluded attribute, those that it depends on, as an ordered set."""


def strata(attributes: Mapping[str, Attribute], usage: Usage) -> tuple[tuple[str, ...], ...]:
    """Concluded attributes in groups that depend only on earlier groups and on themselves.

    Raises if a cycle runs through a negative test, an expression or an attribute that settles: it would have
    no one answer.
    """
    outputs = sorted(
        name
        for name, a in attributes.items()
        if name in usage.concluded or a.default is not None or _is_table(a)
    )
    needs: Graph = {name: {} for name in outputs}
    links = sorted(link for link in usage.links if link[0] in needs)
    for tested, concluded, _ in links:
        needs[concluded][tested] = None
    read = [link for link in read_links(reads_of(attributes, usage), usage) if link[0] in needs]
    for source, concluded in read:
        needs[concluded][source] = None
    leaders: dict[str, str] = {}
    for name in outputs:
        group = attributes[name].group
        if group and leaders.setdefault(group, name) != name:
            needs[name][leaders[group]] = needs[leaders[group]][name] = None

    components = _strong_components(needs)
    level = {name: number for number, component in enumerate(components) for name in component}
    computed = {name for name, _ in usage.formulas}
    unsound = [(source, concluded, "is read by an expression") for source, concluded in read]
    for tested, concluded, negative in links:
        if negative:
            unsound.append((tested, concluded, "is tested negatively"))
        elif attributes[tested].settles:
            unsound.append((tested, concluded, "has a default or a policy that picks its value"))
        elif tested in computed:
            unsound.append((tested, concluded, "is concluded by an expression"))
    for tested, concluded, why in unsound:
        if level[tested] == level[concluded]:
            cycle = " -> ".join(map(quote, [tested, *_path(needs, tested, concluded)]))
            raise InputError(
                f"the cycle {cycle} has no single answer, because {quote(tested)} {why}; "
                "change one of its rules, so that it does not loop"
            )
    return tuple(components)


def _is_table(attribute: Attribute) -> bool:
    """A DMN table is a decision even while it has no rows."""
    return attribute.exact and attribute.policy is not Policy.CONFLICT


def _strong_components(needs: Graph) -> list[tuple[str, ...]]:
    """Kosaraju's algorithm, without recursion, since a chain may be thousands of attributes long."""
    feeds: Graph = {name: {} for name in needs}
    for name, needed in needs.items():
        for other in needed:
            feeds[other][name] = None
    seen: set[str] = set()
    finished = [node for name in feeds for node in _postorder(feeds, name, seen)]
    seen.clear()
    return [tuple(sorted(_postorder(needs, name, seen))) for name in reversed(finished) if name not in seen]


def _postorder(graph: Graph, start: str, seen: set[str]) -> Iterable[str]:
    if start in seen:
        return
    seen.add(start)
    stack = [(start, iter(graph[start]))]
    while stack:
        following = next((name for name in stack[-1][1] if name not in seen), None)
        if following is None:
            yield stack.pop()[0]
        else:
            seen.add(following)
            stack.append((following, iter(graph[following])))


def _path(needs: Graph, start: str, goal: str) -> list[str]:
    """The shortest way in which `goal` feeds `start`, from goal to start."""
    paths = {start: [start]}
    queue = [start]
    for name in queue:
        for other in needs[name]:
            if other not in paths:
                paths[other] = [other, *paths[name]]
                queue.append(other)
        if goal in paths:
            break
    return paths[goal]
