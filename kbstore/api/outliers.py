"""This module runs outlier detectors on a base's rules or on a table of records."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from kbstore.analysis import detectors
from kbstore.errors import InputError, not_found
from kbstore.rules import RuleBase
from kbstore.settings import Settings

if TYPE_CHECKING:
    import pandas as pd


def find_outliers(
    source: "RuleBase | pd.DataFrame",
    methods: Sequence[str] = (),
    settings: Settings | None = None,
    *,
    agreement: bool = False,
    shares: Sequence[float] = (),
    ignore: Sequence[str] = (),
    parameters: Mapping[str, Any] | None = None,
    **optional: Any,
) -> detectors.Detection | detectors.Agreement:
    """Run one detector on rules or records, or compare several, as `agreement=True` also does.

    `methods` names them. The default is the detector of the settings, or else `lof` for rules and `kmodes` for
    records. `shares` are the shares to flag, and `ignore` drops columns. Each detector gets those of the
    `parameters` that it takes, and one that none takes is an error. Further keywords, such as `neighbours`, are
    parameters that may go unused.
    """
    detectors.require_parameters(optional)
    columns = () if isinstance(source, RuleBase) else source.columns
    for column in ignore:
        if column not in columns:
            raise not_found("column", column, columns)
    source = source if isinstance(source, RuleBase) else source.drop(columns=list(ignore))
    if agreement or len(methods) > 1:
        cuts: dict[str, Any] = {"shares": shares} if shares else {}
        own = share_out(methods, parameters or {}, **optional)
        return detectors.agreement(source, methods, settings, parameters=own, **cuts)
    if len(shares) > 1:
        raise InputError("one detector takes one --share; name several detectors to compare shares")
    [one] = methods or [
        (settings and settings.detector) or ("lof" if isinstance(source, RuleBase) else "kmodes")
    ]
    own = share_out([one], parameters or {}, **optional, share=next(iter(shares), None))
    detect: Any = detectors.detect if isinstance(source, RuleBase) else detectors.detect_records
    found: detectors.Detection = detect(source, one, settings, **own[one])
    return found


def share_out(methods: Sequence[str], given: Mapping[str, Any], **optional: Any) -> dict[str, dict[str, Any]]:
    """Give each detector the parameters that it takes. One that none takes is an error, unless it is `optional`."""
    taken = {method: detectors.parameters_of(method) for method in methods}
    for name in given:
        if name not in optional and not any(name in own for own in taken.values()):
            chosen = " or ".join(methods) or "the default detectors; name them with --method"
            raise InputError(f"{name.replace('_', '-')} is not a parameter of {chosen}")
    return {
        method: {n: v for n, v in {**optional, **given}.items() if n in own} for method, own in taken.items()
    }
