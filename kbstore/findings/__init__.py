"""Why a rule deserves a look. Each kind of finding is one file in `checks/`, and `ranking/` scores the rules.

`context/` holds what the checks are given, `tables/` the patterns across columns, `text/` how words and
expressions are compared, and `signals/` the measurements that `dissent`, `general` and `rare` weigh.
"""

from kbstore.findings.context.columns import Column
from kbstore.findings.context.views import BaseContext, RuleContext
from kbstore.findings.finding import Finding, Suspect, UnlessUsual
from kbstore.findings.reasons import Fix, Reason, Severity
from kbstore.findings.registry import FINDINGS
from kbstore.findings.tables.table import Table

__all__ = [
    "FINDINGS", "BaseContext", "Column", "Finding", "Fix", "Reason", "RuleContext", "Severity", "Suspect",
    "Table", "UnlessUsual",
]  # fmt: skip
