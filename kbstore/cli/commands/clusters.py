"""This command shows a base's cluster tree."""

from typing import Annotated

import kbstore
from kbstore.cli.options.common import Limit, Name
from kbstore.cli.options.declaring import flag, whole_argument
from kbstore.cli.options.methods import Cut, Representative
from kbstore.cli.options.values import refuse
from kbstore.cli.output.lines import emit, heading, hint, say
from kbstore.cli.output.progress import working
from kbstore.cli.output.tables import fields, table
from kbstore.cli.output.words import Id
from kbstore.cli.place import Call
from kbstore.cli.views.rules import show_rule
from kbstore.wording import counted


def clusters(
    call: Call,
    name: Name,
    cluster: Annotated[int | None, whole_argument("[ID]", "Show this cluster's parts and rules.")] = None,
    count: Cut = None,
    representative: Representative = None,
    quality: Annotated[
        bool, flag("--quality", "Instead, say how well the rules fall into these clusters, by seven indices.")
    ] = False,
    limit: Limit = None,
) -> None:
    """Show the clusters of similar rules, with what is true of each.

    A condition that only some of a cluster's rules have is followed by their share. Another number of
    clusters or another representative is only shown; `kbstore configure` saves one.

    Examples:
      kbstore clusters demo
      kbstore clusters demo --clusters 5 --quality
    """
    kb = call.kb(name)
    if cluster is not None:
        refuse("is for the whole cut, not for one cluster", clusters=count, quality=quality)
    with working("Reading the tree"):
        if quality:
            measured = kb.tree.quality(count or None)
        elif cluster is None:
            found = kb.tree.clusters(count or None, representative=representative)
            measured = kb.tree.quality(count or None) if found and not call.json else {}
        else:
            node = kb.tree.node(cluster, representative=representative)
            found = kb.tree.children(cluster, representative=representative)
    status = call.status(kb)
    is_chosen = bool(representative) or kb.settings.representative != kbstore.Settings.representative
    if call.json:
        emit(
            measured if quality else found[:limit] if cluster is None else {**node.to_json(), "parts": found}
        )
    elif quality:
        say(measured.pop("words"))
        fields([*measured.pop("indices").items(), *measured.items()])
    elif cluster is None:
        say((f"{name}: {counted(len(found), 'cluster')} at revision {status.analysed}", "bold"))
        _show(found[:limit], is_chosen)
        if found:
            say()
            say(measured["words"])
            hint("See the rules of one", call.command("clusters", name, found[0].id))
    else:
        _show([node], is_chosen)
        for title, traits in node.description.sections().items() if node.description else ():
            heading(title)
            for trait in traits:
                say(f"{trait.words}: {trait.shares}", indent=2, hang=2)
        if found:
            heading("Its parts")
            _show(found, is_chosen)
        heading("Its rules")
        base = kb.base(status.analysed)
        for key in node.members[:limit]:
            show_rule(base.rule(key))


def _show(clusters: list["kbstore.Cluster"], by_representative: bool) -> None:
    def text(cluster: "kbstore.Cluster") -> str:
        if by_representative:
            return cluster.representative or "(nothing in common)"
        return cluster.rule.text if cluster.rule else str(cluster.description)

    rows = [(Id(c.id), c.size, c.flagged, text(c)) for c in clusters]
    table(("Cluster", "Rules", "Flagged", "Representative" if by_representative else "Description"), rows)
