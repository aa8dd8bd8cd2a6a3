"""Lays out the diagram of an export."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from kbstore.formats.dmn.markup import tag

_WIDTH, _HEIGHT, _GAP = 180, 80, 60


def diagram(ids: Mapping[str, str], links: Sequence[tuple[str, str]]) -> Iterator[str]:
    """Draw the inputs along the bottom, and each decision above all that it requires."""
    level = dict.fromkeys(ids, 0)
    for source, target in links:
        level[target] = max(level[target], level[source] + 1)
    top, placed, corner = max(level.values(), default=0), Counter[int](), {}
    yield '  <dmndi:DMNDI><dmndi:DMNDiagram id="_kb-diagram">'
    for node, height in level.items():
        x, y = corner[node] = placed[height] * (_WIDTH + _GAP), (top - height) * (_HEIGHT + _GAP)
        placed[height] += 1
        bounds = f'<dc:Bounds x="{x}" y="{y}" width="{_WIDTH}" height="{_HEIGHT}"/>'
        yield "    " + tag("dmndi:DMNShape", {"dmnElementRef": ids[node]}, bounds)
    for number, (source, target) in enumerate(links):
        ends = corner[source], (corner[target][0], corner[target][1] + _HEIGHT)
        points = "".join(f'<di:waypoint x="{x + _WIDTH // 2}" y="{y}"/>' for x, y in ends)
        yield "    " + tag("dmndi:DMNEdge", {"dmnElementRef": f"_kb-link{number}"}, points)
    yield "  </dmndi:DMNDiagram></dmndi:DMNDI>"
