"""Each table, from its definition, and each version of the schema, from its migration."""

from importlib.resources import files

from alembic.script import ScriptDirectory
from sqlalchemy import Table

from docs.generate.markdown import block, table
from docs.generate.source import details, docstring
from kbstore.storage.schema import derived, metadata, user


def page():
    yield "# Tables of a store"
    yield "[Schema](../schema.md) says how to query them. An arrow leads from a table to those that refer to it."
    arrows = sorted(
        f"    {key.referred_table.name} --> {name}"
        for name, one in metadata.tables.items()
        for key in one.foreign_key_constraints
    )
    yield block("\n".join(["flowchart LR", *arrows]), "mermaid")
    yield from ("## Your data", details(user.__name__), *_tables(user))
    yield from ("## Derived data", docstring(derived.__name__), *_tables(derived))
    yield "## Versions"
    scripts = ScriptDirectory(str(files("kbstore.migrations"))).walk_revisions()
    yield table(["Version", "Change"], sorted((script.revision, script.longdoc) for script in scripts))


def _tables(module):
    for name, one in vars(module).items():
        if isinstance(one, Table):
            yield from (f"### `{name}`", docstring(f"{module.__name__}.{name}"))
            yield table(["Column", "Type", "Constraint"], map(_column, one.columns))


def _column(column):
    constraint = "primary key" if column.primary_key else "" if column.nullable else "not null"
    return f"`{column.name}`", str(column.type).lower(), constraint
