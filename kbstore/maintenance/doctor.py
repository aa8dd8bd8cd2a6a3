"""This module checks a store against what can be recomputed from its rules."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

from kbstore.clusters.describing import describe
from kbstore.clusters.nodes import Node
from kbstore.clusters.representatives import Representer
from kbstore.clusters.topology import Topology
from kbstore.errors import InputError, StoreError
from kbstore.findings.reasons import Assessment
from kbstore.maintenance.analysis import Analysis
from kbstore.maintenance.evidence import WithoutCases
from kbstore.maintenance.recipe import analysed_cases, is_current, is_usable, settings_of
from kbstore.progress import Progress
from kbstore.rules import RuleBase
from kbstore.settings import Settings
from kbstore.storage import analyses, assessments, bases, cases, integrity, outlines
from kbstore.storage.database import Connection
from kbstore.storage.snapshots import DamagedError, Snapshots, from_text


@dataclass(frozen=True)
class Fault:
    """A fault is something that `store.doctor` found wrong."""

    base: str | None
    """This is None for a fault of the whole database."""
    message: str
    """This says what is wrong."""
    derived: bool
    """This says whether it lies in derived data, which a rebuild repairs."""
    repaired: bool = False


def examine(connection: Connection, base_id: int, progress: Progress) -> list[Fault]:
    """Find a base's faults, reading all afresh and trusting nothing in memory. Analysis that lags is no fault."""
    head = bases.head(connection, base_id)
    try:
        newest = from_text(connection, base_id, head.revision)
        lags = head.analysed not in (None, head.revision)
        analysed = from_text(connection, base_id, head.analysed or 0) if lags else newest
        found = chain(integrity.base_faults(connection, head, newest), cases.faults(connection, base_id))
        faults = [Fault(head.name, message, derived=False) for message in found]
    except InputError as error:
        return [Fault(head.name, f"its rules cannot be read: {error}", derived=False)]
    except DamagedError as error:
        return [Fault(head.name, error.fault, derived=False)]
    if _as_text(Snapshots(base_id).at(connection, head.revision)) != _as_text(newest):
        faults.append(Fault(head.name, "its checkpoint differs from its rules", derived=True))
    if is_usable(head):
        derived = _analysis_faults(connection, head, analysed, progress)
        faults += [Fault(head.name, message, derived=True) for message in derived]
    if not is_current(head) and settings_of(head) != Settings():
        try:
            Analysis.build(newest, settings_of(head), progress)
        except InputError as error:
            faults.append(Fault(head.name, f"its settings keep its analysis behind: {error}", derived=False))
    return faults


def _as_text(base: RuleBase) -> list[str]:
    return list(map(str, base))


def _analysis_faults(
    connection: Connection, head: bases.Head, base: RuleBase, progress: Progress
) -> Iterator[str]:
    try:
        stored, nodes = dict(assessments.load(connection, head.id)), analyses.nodes(connection, head.id)
        analyses.summary(connection, head.id)
    except (ValueError, StoreError):
        yield "its stored analysis is incomplete or cannot be read"
        return
    settings = settings_of(head)
    flagged = sum(map(assessments.is_flagged, stored.values()))
    if analysed_cases(head) == head.cases:
        known = cases.read(connection, head.id)
    else:  # The cases that were analysed cannot be had again.
        known, stored = [], dict(WithoutCases(stored))
    fresh = Analysis.build(base, settings, progress, (), known).assessments

    def as_rows(found: Mapping[str, Assessment], key: str) -> object:
        return key in found and [rows_of(0, [(key, found[key])]) for _, rows_of in assessments.PARTS.values()]

    if wrong := sorted(key for key in {*stored, *fresh} if as_rows(stored, key) != as_rows(fresh, key)):
        yield f"the stored findings of {len(wrong)} of its rules differ from a recomputation, such as {wrong[0]}"
    elif head.flagged != flagged:
        yield "its count of flagged rules is wrong"
    yield from _tree_faults(nodes, base, settings)
    if not wrong and not outlines.agrees(connection, head.id, base, head.analysed or 0):
        yield "its checkpoint differs from its stored analysis"


def _tree_faults(nodes: list[Node], base: RuleBase, settings: Settings) -> Iterator[str]:
    """A repaired tree need not equal a rebuilt one, but it must hold each rule once, and describe them truly."""
    try:
        topology = Topology.of(nodes)
    except StoreError:
        yield "its cluster tree is broken"
        return
    branches = topology.walk()
    clustered = sorted(key for branch in branches if branch.is_cluster for key in branch.members())
    sized = all(b.size == (sum(child.size for child in b.children) or b.rule is not None) for b in branches)
    if len(branches) != len(nodes) or clustered != sorted(base.by_key) or not sized:
        yield "its cluster tree does not hold each rule once"
        return
    describe(branches, Representer(base, settings.representative, settings.threshold))
    if wrong := [node.id for node in nodes if topology.by_id[node.id].node() != node]:
        yield f"{len(wrong)} of its representatives differ from a recomputation, such as node {wrong[0]}'s"
