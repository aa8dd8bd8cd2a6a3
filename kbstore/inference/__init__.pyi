"""These are the package's names. Type checkers read them here, and __init__.py loads each on first use."""

from kbstore.inference.agenda import ORDERS as ORDERS
from kbstore.inference.consultation import Answer as Answer
from kbstore.inference.consultation import Consultation as Consultation
from kbstore.inference.consultation import Question as Question
from kbstore.inference.engine import Engine as Engine
from kbstore.inference.evaluation import changed_decisions as changed_decisions
from kbstore.inference.evaluation import evaluate as evaluate
from kbstore.inference.explanations import Explanation as Explanation
from kbstore.inference.explanations import Step as Step
from kbstore.inference.explanations import StepKind as StepKind
from kbstore.inference.hierarchy import Hierarchy as Hierarchy
from kbstore.inference.hierarchy import Node as Node
from kbstore.inference.result import Result as Result
from kbstore.inference.run import Conflict as Conflict
from kbstore.inference.run import Status as Status
from kbstore.inference.scores import Evaluation as Evaluation
from kbstore.inference.scores import RuleScore as RuleScore
from kbstore.inference.scores import Score as Score
from kbstore.inference.search import STRATEGIES as STRATEGIES
from kbstore.inference.search import Search as Search
from kbstore.inference.search import TreeSearch as TreeSearch
