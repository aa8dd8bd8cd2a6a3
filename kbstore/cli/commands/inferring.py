"""This command answers one case, or a file of them."""

import sys
from typing import Annotated

import kbstore
from kbstore.cli.exits import ExitCode
from kbstore.cli.options import completion
from kbstore.cli.options.common import At, CaseFile, Facts, Goal, NameOrFile, Now
from kbstore.cli.options.declaring import flag, option, whole
from kbstore.cli.options.files import RecordFile, RuleColumns, note_reading
from kbstore.cli.options.values import facts_of, names, refuse, refuse_files
from kbstore.cli.output.lines import emit, is_terminal
from kbstore.cli.output.progress import working
from kbstore.cli.place import Call
from kbstore.cli.views.answers import show_explanation, show_result, show_search
from kbstore.cli.views.batches import Pipe, report_cases
from kbstore.errors import InputError, one_of

_ONE = "One case"
_MANY = "A file of cases"
_STRATEGIES = "index guided pruned"


def infer(
    call: Call,
    rule_columns: RuleColumns,
    reading: RecordFile,
    name: NameOrFile,
    facts: Facts = None,
    goal: Goal = None,
    at: At = None,
    now: Now = None,
    how: Annotated[
        bool,
        flag("--how", "Show how each value follows, or only those of the attributes named after it.", _ONE),
    ] = False,
    why_not: Annotated[
        list[str] | None,
        option(
            "--why-not",
            "TARGET",
            "Say why a rule, named by its key, did not fire, or why ATTRIBUTE=VALUE does not follow.",
            _ONE,
        ),
    ] = None,
    strategy: Annotated[
        str | None,
        option(
            "--strategy",
            "NAME",
            "How rules are found: by the index (the default), or by a published search of the cluster tree: "
            "pruned, which is exact too, or guided.",
            _ONE,
            autocompletion=completion.among(_STRATEGIES),
        ),
    ] = None,
    order: Annotated[
        str | None,
        option(
            "--order",
            "ORDER",
            "Fire the rules one by one: fifo or lifo.",
            _ONE,
            autocompletion=completion.among("fifo lifo"),
        ),
    ] = None,
    firings: Annotated[int | None, whole("--firings", "Fire at most so many rules.", _ONE)] = None,
    cases: CaseFile = None,
    output: Annotated[
        str | None,
        option(
            "--output -o",
            "FILE",
            "Write the answers to .csv, .tsv, .xlsx, .jsonl or .parquet, or to - for standard output.",
            _MANY,
        ),
    ] = None,
    output_format: Annotated[
        str | None,
        option(
            "--output-format",
            "FORMAT",
            "What standard output gets: csv, tsv, jsonl or parquet.",
            _MANY,
            autocompletion=completion.among("csv tsv jsonl parquet"),
        ),
    ] = None,
    as_facts: Annotated[
        list[str] | None,
        option("--as-facts", "A,B", "Columns to take as facts, although the rules conclude them.", _MANY),
    ] = None,
) -> ExitCode:
    """Answer one case, or a file of cases.

    Give one case as facts. A conflict, or a case that no rule decides, is an answer too, and exits 0. It uses
    the newest revision; give `--at live` for the release that is in use. A file of rules needs no store.

    With --cases, each row of the file is a case. A column named after a concluded attribute holds the
    expected answers, and the rules are scored against it. Without --output, a terminal gets a summary and a
    pipe gets the answers as CSV. A row with a bad cell gets no decision, and the command then exits 2. The
    options for a file's layout apply to the file of cases.

    Examples:
      kbstore infer demo country=Germany weight_kg=1.2 length_cm=30
      kbstore infer demo country=Spain contents=books urgency=normal --how service
      kbstore infer demo country=Spain --why-not service=express
      kbstore infer demo --cases demo-cases.csv --output answers.xlsx
    """
    from kbstore.inference.expressions.plan import moment

    clock, strategy_name = moment(now), one_of("strategy", strategy or "index", _STRATEGIES.split())
    kb = None if call.names_file(name) else call.kb(name)
    if kb:
        refuse("is for a file of rules", **rule_columns.options)
    else:
        refuse("is for a stored base", at=at, strategy=strategy_name != "index")

    def load() -> "kbstore.Engine":
        return kb.engine(at) if kb else kbstore.Engine(kbstore.read(name, **rule_columns.options))

    if cases is not None:
        if facts:
            raise InputError("give facts or --cases, not both")
        refuse("is for one case", how=how, why_not=why_not, strategy=strategy, order=order, firings=firings)
        with working("Reading the rules"):
            engine = load()
        if call.json and (output == "-" or (output_format and not output)):
            raise InputError("--json and the answers cannot share standard output; name a file with --output")
        if not (output or call.json) and (output_format or not is_terminal(sys.stdout)):
            output, output_format = "-", output_format or "csv"
        with working("Reading the cases") as progress:
            answered = kbstore.answer_cases(
                engine,
                cases,
                Pipe() if output == "-" else output,
                output_format=output_format,
                goal=goal,
                as_facts=names(as_facts),
                now=clock,
                keep_all=call.json and not output,
                progress=progress,
                **reading.options,
            )
        note_reading(answered.file, answered.notes)
        report_cases(call, engine, answered, output)
        return ExitCode.BAD_INPUT if answered.bad_rows else ExitCode.DONE
    refuse("needs --cases", output=output, output_format=output_format, as_facts=as_facts, **vars(reading))
    refuse_files((word for word in facts or () if "=" not in word and not how), "a fact", "--cases")
    proved = [word for word in facts or () if how and "=" not in word]
    given = facts_of(word for word in facts or () if word not in proved)
    search = None
    with working("Reading the rules"):
        if kb is None or strategy_name == "index":
            result = load().infer(given, goal, order=order and order.lower(), limit=firings, now=clock)
        else:
            refuse(
                f"does not go with --strategy {strategy_name}", at=at, now=now, order=order, firings=firings
            )
            search = kb.tree.search().infer(given, strategy_name, goal)
            result = search.result
    if how and not proved:
        proved = [result.goal[0]] if result.goal else list(result.values)
    proofs = {attribute: result.how(attribute) for attribute in proved}
    obstacles = {target: result.why_not(target) for target in why_not or ()}
    if call.json:
        measures = search and {key: value for key, value in search.to_json().items() if key != "result"}
        asked = {"how": proofs, "why_not": obstacles, "search": measures}
        emit(result.to_json() | {key: value for key, value in asked.items() if value})
        return ExitCode.DONE
    show_result(result)
    if search:
        show_search(search)
    for title, explanations in ("How {} follows", proofs), ("Why not {}?", obstacles):
        for subject, explanation in explanations.items():
            show_explanation(title.format(subject), explanation)
    return ExitCode.DONE
