"""This command runs tests, from a store or from a file."""

from typing import Annotated

import kbstore
from kbstore.cli.exits import ExitCode
from kbstore.cli.options.cases import CaseColumns, case_source
from kbstore.cli.options.common import At, NameOrFile
from kbstore.cli.options.declaring import option, whole
from kbstore.cli.options.files import RecordFile, RuleColumns
from kbstore.cli.options.reports import Report, report_form
from kbstore.cli.options.values import refuse
from kbstore.cli.output.lines import emit, hint, write_bytes
from kbstore.cli.output.progress import working
from kbstore.cli.place import Call
from kbstore.cli.views.cases import show_tests
from kbstore.errors import InputError


def test(
    call: Call,
    rule_columns: RuleColumns,
    reading: RecordFile,
    columns: CaseColumns,
    source: NameOrFile,
    cases: Annotated[str | None, option("--cases", "FILE", "Run these, from a table or a JSON file.")] = None,
    at: At = None,
    limit: Annotated[int, whole("--limit -n", "Show so many failures.")] = 10,
    report: Report = None,
) -> ExitCode:
    """Run the tests, and exit 1 if one is undecided or wrong.

    A base runs its stored tests, unless you give --cases. A file of rules needs --cases, and no store. Each
    failure comes with its proof, and with a small change that would mend it, if one is found. The options for
    a file's layout apply to the file of cases.

    Examples:
      kbstore test demo --at live
      kbstore fix demo hazardous-neighbour-normal
      kbstore test demo
      kbstore export demo demo.rules
      kbstore cases demo --output tests.csv
      kbstore test demo.rules --cases tests.csv
    """
    form = report_form(report, call.json)
    if is_file := call.names_file(source):
        refuse("is for a stored base", at=at)
        if cases is None:
            raise InputError("a file of rules holds no tests; give them with --cases FILE")
    else:
        refuse("is for a file of rules", **rule_columns.options)
    with working("Running the tests") as progress:
        if cases is None:
            refuse("needs --cases", **vars(reading), **vars(columns))
            tested = call.kb(source).test(at, progress=progress)
        else:
            rules = kbstore.read(source, **rule_columns.options) if is_file else call.kb(source).base(at)
            given = case_source(cases, reading, rules.attributes)
            tested = kbstore.run_tests(rules, given, progress=progress, **columns.options)
        repairs = [] if form else kbstore.suggest_repairs(tested)
    if form:
        write_bytes(kbstore.ci_report([tested], form, source).encode())
    elif call.json:
        emit(tested.to_json() | {"repairs": [repair.to_json() for repair in repairs]})
    elif not tested.cases:
        hint("There are no tests yet. Write a starting set", call.command("cases", source, "--generate"))
    else:
        show_tests(tested, limit, repairs)
        if not tested.passed and cases is None and at is None:
            for repair in repairs[:1]:
                command = call.command("fix", source, repair.rule.key, "--kind", "failing-cases")
                hint("If the tests are right, fix the rule", command)
            hint("If the rules are right, expect their answers", call.command("cases", source, "--accept"))
    return ExitCode.DONE if tested.passed else ExitCode.FINDINGS
