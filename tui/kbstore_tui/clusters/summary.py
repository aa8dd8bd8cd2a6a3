"""This module says what is true of one cluster."""

from kbstore import Cluster
from kbstore.rules import quote
from kbstore.wording import counted
from kbstore_tui.widgets.paragraphs import Paragraph
from kbstore_tui.wording import MUTED, WARNING, one_line, plain

_MOST_KEYS = 30


def summary_of(cluster: Cluster, with_representative: bool) -> list[Paragraph]:
    rows = [("Summary", plain(cluster.representative or "Nothing in common"))] * with_representative
    for heading, traits in cluster.description.sections().items() if cluster.description else ():
        for number, trait in enumerate(traits):
            rows.append(("" if number else heading, plain(trait.words) + plain(f": {trait.shares}", MUTED)))
    if cluster.flagged:
        rows.append(("To look at", plain(f"▲ {counted(cluster.flagged, 'rule')} with a finding", WARNING)))
    keys = ", ".join(one_line(quote(key), 40) for key in cluster.members[:_MOST_KEYS])
    rows.append(("Rules", plain(keys + ", …" * (cluster.size > _MOST_KEYS), MUTED)))
    return [(plain(f"{label:<14}", MUTED), text) for label, text in rows]
