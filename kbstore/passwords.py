"""Recognises text that could hold a database password, however it was mistyped."""

import os
import re

HIDDEN = "***"
PASSWORD_KEY = r"(?:password|passwd|pwd|\bpass)['\"]?\s*(?:[=:]|%3D)"

_HARMLESS_URL = re.compile(r"\w+://([\w.-]+@)?[\w.-]+(:\d{1,5})?(/[\w.-]*)*")
_DRIVE = re.compile(r"^[A-Za-z]:[\\/]")
_ADDRESS = re.compile(
    rf"""
    {PASSWORD_KEY}
    | ://
    | ^[^:]*:.*(@|%40)                                # user:secret@host, after any scheme or none
    | ^\W*(jdbc:)?p\w*(gres|sql)[\w+]*[:;/\\]{{2}}    # a scheme with a slip in its ://
    | ^\W*(jdbc:)?postgres[\w+]*:
    | ^(?=.*\b(host|hostaddr|dbname|user|server|uid)\s*=)[^=]*=[^=]*[\s;&][^=]*=    # a list of settings
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_UNLIKE_A_FILE = re.compile(r"[@:=]|^postgres(ql)?\s", re.IGNORECASE)
_STORE_SUFFIXES = ".db", ".sqlite", ".sqlite3"


def could_hold_password(text: str) -> bool:
    """Whether text looks like the address of a database, and has room for a password."""
    return not _HARMLESS_URL.fullmatch(text) and bool(_ADDRESS.search(_past_real_folder(text)))


def could_be_server(location: str) -> bool:
    """A wider test for the location of a store, where anything but a plain file name may be a mistyped URL."""
    odd = _UNLIKE_A_FILE.search(_past_real_folder(location)) and not location.lower().endswith(
        _STORE_SUFFIXES
    )
    return bool(odd) or "://" in location or could_hold_password(location)


def shown(text: str) -> str:
    """A name or a path as a message may give it."""
    return HIDDEN if could_hold_password(text) else text


def _past_real_folder(text: str) -> str:
    """A folder that exists is no part of an address, whatever it is called."""
    folder, name = os.path.split(text)
    exists = folder.strip("/") and os.path.isdir(os.path.expanduser(folder))
    return name if exists else _DRIVE.sub("", text)
