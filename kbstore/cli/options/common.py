"""Several commands share these arguments and options, so that each has one name and one meaning."""

from typing import Annotated, Any

from kbstore.cli.options import completion
from kbstore.cli.options.declaring import argument, flag, option, revision_argument, revision_option, whole

Database = Annotated[
    str | None,
    option(
        "--db",
        "PATH_OR_URL",
        "The store: an SQLite file or a postgresql:// URL. Default: KBSTORE_DB, or kbstore.db.",
    ),
]
Json = Annotated[bool, flag("--json", "Print JSON, and nothing else.")]
Name = Annotated[
    str, argument("NAME", "The name of a base, as `kbstore list` shows it.", autocompletion=completion.bases)
]
OptionalName = Annotated[
    str | None,
    argument("[NAME]", "The name of a base, as `kbstore list` shows it.", autocompletion=completion.bases),
]
Key = Annotated[
    str,
    argument(
        "KEY",
        "The rule's key, which stands before the colon in `kbstore rules`.",
        autocompletion=completion.keys,
    ),
]
NameOrFile = Annotated[
    str, argument("NAME_OR_FILE", "A base, or a file of rules.", autocompletion=completion.bases)
]
OptionalKey = Annotated[str | None, argument("[KEY]", "Only this rule.", autocompletion=completion.keys)]
At = Annotated[str | None, revision_option("--at", "Use this revision, release or `live`, not the newest.")]
Seen = Annotated[
    str | None,
    revision_option("--revision", "The revision that you saw. Refuse if the rule has changed since."),
]
Message = Annotated[
    str, option("--message -m", "TEXT", "What the log says of this revision.", show_default=False)
]
DryRun = Annotated[bool, flag("--dry-run", "Show what would change, and save nothing.")]
Accept = Annotated[bool, flag("--accept", "Accept the new answers: save it even if it breaks passing tests.")]
Deferred = Annotated[bool, flag("--deferred", "Leave the analysis to `kbstore worker`.")]
Limit = Annotated[int | None, whole("--limit -n", "Show at most so many.")]
Search = Annotated[str | None, option("--search", "WORDS", "Only rules that contain all these words.")]
Owner = Annotated[str | None, option("--owner", "NAME", "Only rules with this owner.")]
Source = Annotated[str | None, option("--source", "TEXT", "Only rules with this source.")]
Tags = Annotated[list[str] | None, option("--tag", "TAG", "Only rules with this tag. It may be repeated.")]
Goal = Annotated[
    str | None,
    option(
        "--goal",
        "ATTRIBUTE",
        "Work out only this attribute. As ATTRIBUTE=VALUE, say whether that follows.",
        autocompletion=completion.outputs,
    ),
]
Facts = Annotated[
    list[str] | None,
    argument("[ATTRIBUTE=VALUE]...", "The facts of the case. Repeat an attribute to give it several values."),
]
CaseFile = Annotated[
    str | None,
    option(
        "--cases", "FILE", "A table, Parquet or JSON Lines with a case in each row, or - for standard input."
    ),
]
SEVERITIES = completion.among("info rare warning error")
Old = Annotated[str | None, revision_argument("[OLD]", "A revision or release. Default: the one before NEW.")]
New = Annotated[str | None, revision_argument("[NEW]", "A revision or release. Default: the newest.")]
Revision = Annotated[str, revision_argument("REVISION", "A revision's number, a release, or `live`.")]
Effort = Annotated[int, whole("--effort", "Search so many times longer before giving up.", least=1)]
Now = Annotated[
    str | None,
    option("--now", "MOMENT", "What today() and now() give, such as 2027-03-01 or 2027-03-01T09:00."),
]
Ignored = Annotated[list[str] | None, option("--ignore", "A,B", "Columns to leave out.")]


def format_option(known: str, section: str | None = None) -> Any:
    help = f"The format of the rules: {known}. Default: by the extension."
    return option(
        "--format", "FORMAT", help, section, autocompletion=completion.registered("formats.FORMATS")
    )
