"""This command runs one detector, or compares several, on a base or on a table of records."""

from typing import TYPE_CHECKING, Annotated, Any

import kbstore
from kbstore.cli.options.common import At, Ignored, Limit, OptionalName
from kbstore.cli.options.declaring import flag, option
from kbstore.cli.options.files import RecordFile
from kbstore.cli.options.methods import Detectors, Methods, Shares, Tuning, shares_of
from kbstore.cli.options.values import names, refuse, refuse_files
from kbstore.cli.output.lines import emit, note, say
from kbstore.cli.output.progress import working
from kbstore.cli.output.words import Share
from kbstore.cli.place import Call
from kbstore.cli.views.rules import show_rule
from kbstore.cli.views.studies import show_tables
from kbstore.errors import InputError
from kbstore.wording import counted

if TYPE_CHECKING:
    from pandas import DataFrame

    from kbstore import RuleBase
    from kbstore.analysis.detectors import Detection


def outliers(
    call: Call,
    reading: RecordFile,
    tuning: Tuning,
    methods: Methods,
    name: OptionalName = None,
    records: Annotated[
        str | None, option("--records", "FILE", "A table of records, in place of a base.")
    ] = None,
    method: Detectors = None,
    share: Shares = None,
    agreement: Annotated[bool, flag("--agreement", "Compare detectors, and give their consensus.")] = False,
    ignore: Ignored = None,
    at: At = None,
    limit: Limit = None,
) -> None:
    """Run an outlier detector on a base or a table, or compare several.

    A higher score means a stranger rule or record. Nothing is saved. `kbstore queue` weighs more kinds of
    evidence, and is the better guide to mistakes.

    Examples:
      kbstore outliers demo --method lof --neighbours 10 --share 10%
      kbstore outliers demo --agreement
      kbstore outliers --records demo-cases.csv --ignore parcel --method rwdt
    """
    from kbstore.analysis import detectors

    source: RuleBase | DataFrame
    with working("Finding outliers"):
        if name is not None and records is None:
            refuse_files([name] * (name not in call.store), "a base", "--records")
            refuse("is for --records", ignore=ignore, **vars(reading))
            source = call.kb(name).base(at)
            settings = methods.applied(call.kb(name).settings, source.attributes)
        elif records is not None and name is None:
            refuse("is for a base", at=at)
            source = reading.read(records)
            settings = methods.applied(
                kbstore.Settings(), source.columns.drop(names(ignore), errors="ignore")
            )
        else:
            raise InputError("give either a base's name or --records FILE")
        if agreement or len(names(method)) > 1:
            refuse("is for one detector", limit=limit)
        asked: dict[str, Any] = {"agreement": agreement, "shares": shares_of(share), "ignore": names(ignore)}
        asked |= {"parameters": tuning.given, "clusters": methods.clusters or None, "power": methods.power}
        found = kbstore.find_outliers(source, names(method), settings, **asked)
    if isinstance(found, detectors.Detection):
        _report(call, found, source, limit)
    elif call.json:
        emit(found)
    else:
        show_tables(found.tables.values())


def _report(call: Call, found: "Detection", source: "RuleBase | DataFrame", limit: int | None) -> None:
    for remark in found.notes:
        note(remark)
    if call.json:
        emit(found.to_json()[:limit])
        return
    say((f"{found.method} flags {len(found.outliers):,} of {counted(len(found.scores), found.noun)}", "bold"))
    used = [_parameter(name, value) for name, value in found.parameters.items() if value is not None]
    say(("; ".join(used), "dim"))
    for key, score, reason, attributes in found.outliers[:limit]:
        say()
        say((str(key) if found.noun == "rule" else f"row {key}", "bold"), (f"  score {score:.3f}", "dim"))
        if isinstance(source, kbstore.RuleBase):
            show_rule(source.rule(key), keyed=False, marked=attributes, indent=2)
        say("- ", reason, indent=2, hang=2)


def _parameter(name: str, value: Any) -> str:
    if isinstance(value, list | tuple):
        value = ", ".join(map(str, value))
    return f"{name.replace('_', '-')} {Share(value) if name in ('share', 'small') else value}"
