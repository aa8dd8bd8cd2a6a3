"""This is simple matching: an attribute counts 1 if some value passes both rules' tests."""

from collections.abc import Sequence

from kbstore.analysis.measures import Floats
from kbstore.analysis.measures.columns import Domain, Test
from kbstore.analysis.measures.similarity import Similarity
from kbstore.rules import RuleBase
from kbstore.settings import Settings


def smc(base: RuleBase, settings: Settings) -> Similarity:
    return Similarity(base, settings, _matches, whole_base=True)


def wsmc(base: RuleBase, settings: Settings) -> Similarity:
    return Similarity(base, settings, _matches)


def _matches(domain: Domain, first: Sequence[Test], second: Sequence[Test]) -> Floats:
    return domain.overlap(first, second).astype(float)
