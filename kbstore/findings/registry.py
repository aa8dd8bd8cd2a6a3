"""The kinds of finding: the files in `checks/`, and what other packages add through `kbstore.checks`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from traceback import walk_tb
from types import ModuleType
from typing import TypeVar

from kbstore.errors import KBStoreError
from kbstore.findings.finding import Finding
from kbstore.findings.reasons import Severity
from kbstore.registry import Registry

T = TypeVar("T")


class Findings(Registry[Finding]):
    """Maps names to findings. Listing the names imports none of them."""

    def _made(self, name: str, loaded: object) -> Finding:
        classes = [loaded]
        if isinstance(loaded, ModuleType):
            classes = [c for c in vars(loaded).values() if getattr(c, "__module__", "") == loaded.__name__]
        for each in classes:
            if isinstance(each, type) and issubclass(each, Finding) and getattr(each, "name", "") == name:
                if not isinstance(getattr(each, "severity", None), Severity):
                    raise TypeError("its class needs a severity, such as Severity.WARNING")
                return each()
        raise TypeError(f"there is no subclass of Finding with name = {name!r}")

    def get(self, kind: str) -> Finding | None:
        """The finding behind a stored reason. A detector's reason has none."""
        return self[kind] if kind in self else None  # noqa: SIM401

    def defining(self, method: str) -> list[Finding]:
        return [self[name] for name in self if self[name].defines(method)]


def results(finding: Finding, run: Callable[[], Iterable[T] | None]) -> list[T]:
    """What a finding yields. If it fails, the error names it."""
    try:
        return list(run() or ())
    except Exception as error:
        raise failure(finding, error) from error


def failure(finding: Finding, error: Exception) -> KBStoreError:
    module = type(finding).__module__
    lines = [
        line for frame, line in walk_tb(error.__traceback__) if frame.f_globals.get("__name__") == module
    ]
    place = f"{module}, line {lines[-1]}" if lines else module
    return KBStoreError(
        f"the finding {finding.name!r} failed with {type(error).__name__}: {error};"
        f" mend {place}, or uninstall the package that adds it"
    )


_FILES = sorted(file.stem for file in Path(__file__).with_name("checks").glob("[a-z]*.py"))
FINDINGS = Findings(
    "finding",
    {stem.replace("_", "-"): f"kbstore.findings.checks.{stem}" for stem in _FILES},
    "kbstore.checks",
)
