"""This module finds what the shell offers on Tab. It never fails, and never creates a store."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module

import typer

import kbstore
from kbstore.cli.options.values import store_named
from kbstore.errors import KBStoreError


def _stored(names: Callable[["kbstore.Store", typer.Context], Iterable[str]]) -> Callable[..., list[str]]:
    def complete(ctx: typer.Context) -> list[str]:
        db = ctx.params.get("db") or ctx.find_root().params.get("db")
        with suppress(KBStoreError), kbstore.open(store_named(db)) as store:
            return [name for name in names(store, ctx) if name.isprintable()]
        return []

    return complete


def _name(ctx: typer.Context) -> str:
    """While an option still lacks its value, the arguments before it are left unassigned."""
    return ctx.params.get("name") or next(iter(ctx.args), "")


bases = _stored(lambda store, ctx: (base.name for base in store.bases()))
keys = _stored(lambda store, ctx: store.kb(_name(ctx)).base().by_key)
releases = _stored(
    lambda store, ctx: ["live", *(each.label for each in store.kb(_name(ctx)).releases.list())]
)
outputs = _stored(lambda store, ctx: store.kb(_name(ctx)).base().outputs)


def among(words: str) -> Callable[[], list[str]]:
    return lambda: words.split()


def registered(path: str) -> Callable[[], list[str]]:
    """Offer the names in a registry such as `formats.FORMATS`, those of plugins too."""
    module, _, name = f"kbstore.{path}".rpartition(".")
    return lambda: list(getattr(import_module(module), name))


kinds = registered("findings.FINDINGS")
