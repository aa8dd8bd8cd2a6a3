"""This package answers cases from a rule base, and explains the answers. It needs no database."""

from kbstore.inference.agenda import ORDERS
from kbstore.inference.consultation import Answer, Consultation, Question
from kbstore.inference.engine import Engine
from kbstore.inference.evaluation import changed_decisions, evaluate
from kbstore.inference.explanations import Explanation, Step, StepKind
from kbstore.inference.hierarchy import Hierarchy, Node
from kbstore.inference.result import Result
from kbstore.inference.run import Conflict, Status
from kbstore.inference.scores import Evaluation, RuleScore, Score
from kbstore.inference.search import STRATEGIES, Search, Similarity, TreeSearch

__all__ = [
    "ORDERS",
    "STRATEGIES",
    "Answer",
    "Conflict",
    "Consultation",
    "Engine",
    "Evaluation",
    "Explanation",
    "Hierarchy",
    "Node",
    "Question",
    "Result",
    "RuleScore",
    "Score",
    "Search",
    "Similarity",
    "Status",
    "Step",
    "StepKind",
    "TreeSearch",
    "changed_decisions",
    "evaluate",
]
