"""Short hexadecimal names for what rules say. Ties go to the lowest, so that file order decides nothing."""

from hashlib import blake2b

from kbstore.rules import Rule

PREMISE_DIGITS = 16


def premise_digest(rule: Rule) -> str:
    return blake2b(rule.premise_signature.encode(), digest_size=PREMISE_DIGITS // 2).hexdigest()


def digest(rule: Rule) -> str:
    """The premise's digest and then the conclusions', so that twins sort side by side."""
    conclusions = " AND ".join(sorted([conclusion.signature for conclusion in rule.conclusions]))
    return premise_digest(rule) + blake2b(conclusions.encode(), digest_size=4).hexdigest()
