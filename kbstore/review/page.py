"""This is the frame of a page that loads and runs nothing. All of the users' text passes through `text`."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from html import escape

from kbstore.rules import printable

EXTENSIONS = ".html", ".htm"
_STYLE = """
:root { color-scheme: light dark; --line: #8884 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100% }
th, td { border-bottom: 1px solid var(--line); padding: .5rem; text-align: left; vertical-align: top }
h1, p, code, li, td { overflow-wrap: anywhere } td { min-width: 5em } time { white-space: nowrap }
ul { margin: .3rem 0 0; padding-left: 1.2rem } small { opacity: .7 } tr { break-inside: avoid }
h2, h3 { break-after: avoid } del { background: #f334 } ins { background: #2b54; font-weight: bold }
.alert { border-left: 4px solid #d33; padding-left: .5rem; font-weight: bold }
.sign { break-inside: avoid } .sign td { height: 2.5rem; width: 25%; border-color: currentColor }
@page { margin: 18mm } @media print { body { font-size: 10pt; margin: 0; padding: 0 } }
"""


def page(title: str, parts: Iterable[str]) -> str:
    """Put the parts, which are markup, under a title, which is text."""
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
        f"<title>{text(title)}</title><style>{_STYLE}</style></head>\n"
        f"<body>\n<h1>{text(title)}</h1>{''.join(parts)}</body></html>\n"
    )


def text(words: object) -> str:
    return escape(printable(str(words)))


def code(words: str) -> str:
    return f"<code>{text(words)}</code>"


def moment(time: datetime) -> str:
    return f"<time>{time:%Y-%m-%d %H:%M} UTC</time>"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are markup. With no rows there is no table. In print, each sheet repeats the header."""
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>\n" for row in rows)
    head = "".join(f"<th>{title}</th>" for title in header)
    return body and f"<table><thead><tr>{head}</tr></thead>\n{body}</table>\n"


def section(heading: str, *parts: str) -> str:
    """With nothing in it, there is no section."""
    body = "".join(parts)
    return body and f"<h2>{text(heading)}</h2>\n{body}"
