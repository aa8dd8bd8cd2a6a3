"""What kbstore refuses to take on. docs/limits.md explains each."""

from kbstore.errors import LimitError

FILE_BYTES = 128 * 2**20
RULES = 500_000
CONDITIONS = 1_000
LINE_CHARACTERS = 1_000_000
VALUE_CHARACTERS = 10_000
NAME_CHARACTERS = 500
NESTING = 100

TESTS = 100_000
RECORDS = 1_000_000
CASE_CHARACTERS = 1_000_000

EXPRESSION_CHARACTERS = 100_000
EXPRESSION_DEPTH = 150
EXPRESSION_VARIABLES = 1_000
EXPRESSION_STEPS = 3_000_000
CALL_DEPTH = 120
COMPUTED_CHARACTERS = 1_000_000
PATTERN_CHARACTERS = 10_000
PATTERN_SECONDS = 1

BODY_BYTES = 4 * 2**20
BATCH_CASES = 10_000
EXPLANATIONS = 100
REQUEST_SECONDS = 30
WORKERS = 256


def require(count: int, limit: int, what: str) -> None:
    """Refuse a count past its limit; `what` reads like "conditions in one rule"."""
    if count > limit:
        raise LimitError(f"too many {what}: the limit is {limit:,}")
