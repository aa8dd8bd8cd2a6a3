"""Short hexadecimal names for what rules say. Ties go to the lowest, so that file order decides nothing."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from kbstore.rules import Rule

PREMISE_DIGITS = 16


def premise_digest(rule: Rule) -> str:
    return blake2b(rule.premise_signature.encode(), digest_size=PREMISE_DIGITS // 2).hexdigest()


def premise_numbers(digests: Sequence[str]) -> NDArray[np.uint64]:
    """The premises' part of some digests, which are all of one length, as numbers."""
    octets = bytes.fromhex("".join(digests))
    return np.ndarray(len(digests), ">u8", octets, strides=len(octets) // max(1, len(digests))).astype(
        np.uint64
    )


def digest(rule: Rule) -> str:
    """The premise's digest and then the conclusions', so that twins sort side by side."""
    conclusions = " AND ".join(sorted([conclusion.signature for conclusion in rule.conclusions]))
    return premise_digest(rule) + blake2b(conclusions.encode(), digest_size=4).hexdigest()
