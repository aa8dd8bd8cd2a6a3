"""This command runs the published experiments on stored bases."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import kbstore
from kbstore.cli.options import completion
from kbstore.cli.options.declaring import argument, flag, option, whole
from kbstore.cli.options.methods import Detectors, Methods, Representative, Shares, Tuning, shares_of
from kbstore.cli.options.values import names, refuse
from kbstore.cli.output.lines import emit, tell, write_data
from kbstore.cli.output.progress import working
from kbstore.cli.place import Call
from kbstore.cli.views.studies import show_tables
from kbstore.errors import InputError, one_of

if TYPE_CHECKING:
    from kbstore.analysis.study import Report


def study(
    call: Call,
    tuning: Tuning,
    methods: Methods,
    bases: Annotated[list[str], argument("NAME...", "The bases.", autocompletion=completion.bases)],
    method: Detectors = None,
    share: Shares = None,
    draws: Annotated[int | None, whole("--draws", "Random removals for the control. Default: 10.")] = None,
    inference: Annotated[bool, flag("--inference", "Compare trees by inference over them instead.")] = False,
    representative: Representative = None,
    only: Annotated[str | None, option("--table", "NAME", "Only this table, such as runs or tests.")] = None,
    csv: Annotated[bool, flag("--csv", "The same as --output -.")] = False,
    output: Annotated[
        str | None,
        option(
            "--output -o",
            "FILE",
            "Write the main table, or that of --table, to .csv or .xlsx, or to - for standard output.",
        ),
    ] = None,
    plot: Annotated[
        str | None, option("--plot", "FILE", "Draw the trees before and after, as .png, .svg or .pdf.")
    ] = None,
) -> None:
    """Measure cluster quality before and after removing outliers.

    By default it runs every detector at 1%, 5% and 10%, beside a control that removes as many rules at
    random. Several bases are all studied with the first one's settings.

    Examples:
      kbstore study demo --method lof,cof --draws 3 --plot trees.png
      kbstore study demo --inference --linkage average --output -
    """
    from kbstore.analysis import study as studies
    from kbstore.analysis.detectors import DETECTORS
    from kbstore.analysis.study.pictures import require_plotting
    from kbstore.api.outliers import share_out
    from kbstore.formats import require_table_file

    if output == "-":
        csv, output = True, None
    if csv and call.json:
        raise InputError("standard output takes either CSV or --json, not both")
    if output is not None:
        require_table_file(output)
    if plot is not None:
        require_plotting(plot)
    with working("Reading the rules") as progress:
        rules = {name: call.kb(name).base() for name in bases}
        settings = methods.applied(
            call.kb(bases[0]).settings, (a for b in rules.values() for a in b.attributes)
        )
        common: dict[str, Any] = {"seed": tuning.seed or 0, "progress": progress}
        if inference:
            unused = vars(replace(tuning, seed=None))
            refuse(
                "does not go with --inference", method=method, share=share, draws=draws, plot=plot, **unused
            )
            common["linkages"] = methods.linkage and [methods.linkage]
            common["representatives"] = representative and [representative]
            report = studies.inference_study(rules, settings, **common)
        else:
            refuse("needs --inference", representative=representative)
            chosen = names(method) or list(DETECTORS)
            given = {"shares": shares_of(share) if share else None, "draws": draws}
            common |= {name: value for name, value in given.items() if value is not None}
            parameters = share_out(chosen, tuning.given, seed=None, power=methods.power)
            report = studies.study(rules, settings, detectors=chosen, parameters=parameters, **common)
            if plot is not None:
                progress("Drawing", 0, 1)
                studies.plot(report, plot)
    _report(call, report, only, only or ("trees" if inference else "runs"), csv=csv, output=output)
    if plot is not None:
        tell(f"Drew the trees in {plot}")


def _report(
    call: Call, report: "Report", only: str | None, main: str, *, csv: bool, output: str | None
) -> None:
    from kbstore.formats import csv_text

    chosen = report.tables[one_of("table", main, report.tables)]
    if output is not None:
        kbstore.write_table(chosen.header, chosen.rows, output)
        tell(f"Wrote the table {main} to {output}")
    if call.json:
        emit(chosen if only else report)
    elif csv:
        write_data(csv_text(chosen.header, chosen.rows))
    elif output is None:
        show_tables([chosen] if only else report.tables.values())
