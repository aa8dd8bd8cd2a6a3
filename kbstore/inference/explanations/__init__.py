"""Explanations say how a conclusion was reached, and why another was not."""

from kbstore.inference.explanations.obstacles import why_not
from kbstore.inference.explanations.proofs import how
from kbstore.inference.explanations.steps import Explanation, Step, StepKind

__all__ = ["Explanation", "Step", "StepKind", "how", "why_not"]
