"""Keep if-then rule bases healthy: store them, review their unusual rules, and answer cases from them.

Each name loads on first use, so that a program pays only for the libraries that it needs.
"""

from importlib import import_module

_MODULES = {
    "findings.reasons": "Fix Reason Severity",
    "regions.gaps": "Gaps find_gaps",
    "settings": "Settings",
    "api.clusters": "Cluster",
    "api.edit": "Edit",
    "api.impact": "Impact",
    "api.knowledge_base": "KnowledgeBase",
    "api.reports": "BaseStatus EditReport",
    "api.sessions": "Session",
    "api.store": "Store open",
    "errors": "InputError KBStoreError LimitError NotFoundError StaleError StoreError UndecidedError",
    "formats": "read read_table write write_table",
    "inference": "Consultation Engine Result Status",
    "maintenance.doctor": "Fault",
    "review.items": "QueueItem VERDICTS",
    "review.checking": "check",
    "rules": "Attribute Difference Kind Policy Rule RuleBase parse_base parse_rule",
    "storage.revisions": "Revision",
    "storage.sessions": "SessionRecord",
    "storage.verdicts": "Verdict",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name == "__version__":
        return import_module("importlib.metadata").version("kbstore")
    if name not in _HOMES:
        raise AttributeError(f"module 'kbstore' has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(f"kbstore.{_HOMES[name]}"), name))


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
