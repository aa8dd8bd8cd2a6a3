"""Several commands share these arguments and options, so that each has one name and one meaning."""

from typing import Annotated

from kbstore.cli.options import completion
from kbstore.cli.options.declaring import argument, flag, option, revision_argument, revision_option, whole

Database = Annotated[
    str | None,
    option(
        "--db", "PATH_OR_URL", "An SQLite file or a postgresql:// URL. Default: KBSTORE_DB, or kbstore.db."
    ),
]
Json = Annotated[bool, flag("--json", "Print JSON, and nothing else.")]
Name = Annotated[str, argument("NAME", "The base.", autocompletion=completion.bases)]
OptionalName = Annotated[str | None, argument("[NAME]", "The base.", autocompletion=completion.bases)]
Key = Annotated[str, argument("KEY", "The rule's key.", autocompletion=completion.keys)]
OptionalKey = Annotated[str | None, argument("[KEY]", "Only this rule.", autocompletion=completion.keys)]
At = Annotated[str | None, revision_option("--at", "Use this revision, release or `live`, not the newest.")]
Seen = Annotated[
    str | None, revision_option("--revision", "Refuse if the rule has changed since this revision.")
]
Message = Annotated[
    str, option("--message -m", "TEXT", "What the log says of this revision.", show_default=False)
]
DryRun = Annotated[bool, flag("--dry-run", "Show what would change, and save nothing.")]
Accept = Annotated[bool, flag("--accept", "Save it even if it breaks passing tests.")]
Deferred = Annotated[bool, flag("--deferred", "Leave the analysis to `kbstore worker`.")]
Limit = Annotated[int | None, whole("--limit -n", "Show at most so many.")]
Search = Annotated[str | None, option("--search", "WORDS", "Only rules that hold all these words.")]
Owner = Annotated[str | None, option("--owner", "NAME", "Only rules with this owner.")]
Source = Annotated[str | None, option("--source", "TEXT", "Only rules with this source.")]
Tags = Annotated[list[str] | None, option("--tag", "TAG", "Only rules with this tag. It may be repeated.")]
Goal = Annotated[
    str | None,
    option(
        "--goal",
        "ATTRIBUTE",
        "Work out only this, or test ATTRIBUTE=VALUE.",
        autocompletion=completion.outputs,
    ),
]
Facts = Annotated[list[str] | None, argument("[ATTRIBUTE=VALUE]...", "The facts of the case.")]
CaseFile = Annotated[
    str | None, option("--cases", "FILE", "A table, Parquet or JSON Lines, or - for a pipe.")
]
FormatName = Annotated[
    str | None,
    option(
        "--format",
        "FORMAT",
        "text, rses, json, csv, tsv, xlsx, xls, ods, dmn, pmml, clips or gorules. Default: by the extension.",
        autocompletion=completion.registered("formats.FORMATS"),
    ),
]
SEVERITIES = completion.among("info rare warning error")
Old = Annotated[str | None, revision_argument("[OLD]", "A revision or release. Default: the one before NEW.")]
New = Annotated[str | None, revision_argument("[NEW]", "A revision or release. Default: the newest.")]
Revision = Annotated[str, revision_argument("REVISION", "A revision's number, a release, or `live`.")]
Effort = Annotated[int, whole("--effort", "Search so many times longer before giving up.", least=1)]
Ignored = Annotated[list[str] | None, option("--ignore", "A,B", "Columns to leave out.")]
