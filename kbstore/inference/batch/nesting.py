"""A cell may hold a dict with several attributes, and dotted columns may hold the parts of one attribute."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from kbstore.errors import InputError
from kbstore.inference.batch.faults import Faults
from kbstore.inference.network import Network
from kbstore.rules import Computed, Kind
from kbstore.rules.sources import prefixes


def spread(network: Network, columns: Mapping[str, Any], faults: Faults) -> tuple[dict[str, Any], set[str]]:
    """Return the column of each attribute that nested facts bear on, and the names of the columns that served."""
    attributes = network.base.attributes
    wholes = {p for name in attributes if not isinstance(name, Computed) for p in prefixes(name)[1:]}
    starts = {prefixes(attribute.path)[-1] for attribute in attributes.values() if attribute.path}

    def is_nested(name: str) -> bool:
        if network.base.is_nested:
            return name in attributes or name in wholes or prefixes(name)[-1] in starts
        if name in wholes:
            return bool(network.plan) or any(isinstance(cell, dict) for cell in columns[name])
        owner = next((attributes[prefix] for prefix in prefixes(name) if prefix in attributes), None)
        return bool(network.plan and owner and owner.name != name and owner.kind is Kind.ANY)

    nested = set(filter(is_nested, columns))
    if not nested:
        return {}, nested
    roots = {prefixes(name)[-1] for name in nested}
    names = [n for n in columns if n in nested or (n in attributes and prefixes(n)[-1] in roots)]
    found = {
        name: np.full(len(faults.marked), None)
        for name in names
        if name in attributes and not (network.base.is_nested and name in network.decision)
    }
    gaps = zip(*(pd.isna(columns[name]) for name in names), strict=True)
    for row, cells in enumerate(zip(*(columns[name] for name in names), strict=True)):
        facts = {n: _plain(cell) for n, cell, gap in zip(names, cells, next(gaps), strict=True) if not gap}
        try:
            for name, value in _flat(network, network.plan.spread(facts) if network.plan else facts):
                if name not in found:
                    found[name] = np.full(len(faults.marked), None)
                found[name][row] = value
        except InputError as error:
            faults.add(row, error)
    return found, {name for name in nested if prefixes(name)[-1] in {prefixes(n)[-1] for n in found}}


def _plain(cell: Any) -> Any:
    if isinstance(cell, np.floating):
        return float(str(cell))  # A float32's 0.1 means 0.1.
    return cell.tolist() if isinstance(cell, np.ndarray | np.bool_ | np.integer) else cell


def _flat(network: Network, facts: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Like a column, an entry that matches no attribute is left out."""
    for key, value in facts.items():
        if (name := f"{prefix}{key}") in network.vocabulary:
            yield name, value
        elif isinstance(value, dict):
            yield from _flat(network, value, f"{name}.")
