"""Short hexadecimal names for what rules say. Ties go to the lowest, so that file order decides nothing."""

from collections.abc import Iterable, Mapping
from hashlib import blake2b
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from kbstore.rules import Rule
from kbstore.rules.keyed import Keyed
from kbstore.rules.postings import Numbers, Postings

PREMISE_DIGITS = 16
CODE = np.dtype([("premise", ">u8"), ("ending", ">u4")])
"""A digest in an array."""
_WORKED_OUT: WeakKeyDictionary[Postings, list[str]] = WeakKeyDictionary()
"""Several indexes of one base need its digests."""


def premise_digest(rule: Rule) -> str:
    return blake2b(rule.premise_signature.encode(), digest_size=PREMISE_DIGITS // 2).hexdigest()


def digest(rule: Rule) -> str:
    """The premise's digest and then the conclusions', so that twins sort side by side."""
    conclusions = " AND ".join(sorted([conclusion.signature for conclusion in rule.conclusions]))
    return premise_digest(rule) + blake2b(conclusions.encode(), digest_size=4).hexdigest()


def codes_of(digests: Iterable[str]) -> NDArray[np.void]:
    return np.frombuffer(bytes.fromhex("".join(digests)), CODE)


class Digests(Keyed[str]):
    """The digests of some rules by key. Its arrays stay those of the rules that it began with."""

    def __init__(self, postings: Postings, codes: NDArray[np.void]) -> None:
        super().__init__(postings, lambda number: codes[number].tobytes().hex())
        premises = codes["premise"].astype(np.uint64)
        self.order: Numbers = premises.argsort()
        """The rules' numbers by rising digest."""
        self.premises = premises[self.order]
        """The premises' digests, in that order."""
        self.twins = _tied(self.premises[1:] == self.premises[:-1])
        """The places in that order of the rules that share their premise."""
        twins = self.order[self.twins]
        twins = self.order[self.twins] = twins[np.lexsort((codes["ending"][twins], premises[twins]))]
        self.copies = self.twins[_tied(codes[twins[1:]] == codes[twins[:-1]])]
        """The places of those that share their conclusions too, among which the order is arbitrary."""

    @classmethod
    def of(cls, postings: Postings, known: Mapping[str, str] | None = None) -> "Digests":
        if isinstance(known, Digests) and known.postings is postings:
            return known
        if known is None and postings not in _WORKED_OUT:
            _WORKED_OUT[postings] = list(map(digest, postings.rules))
        texts = _WORKED_OUT[postings] if known is None else list(map(known.__getitem__, postings.keys))
        self = cls(postings, codes_of(texts))
        self.update(zip(postings.keys, texts, strict=True))
        return self

    def sharing(self, premise: int) -> list[int]:
        """The numbers of the rules whose premise has this digest."""
        wanted, find = np.uint64(premise), self.premises.searchsorted
        found: list[int] = self.order[find(wanted) : find(wanted, "right")].tolist()
        return found


def _tied(is_as_next: NDArray[np.bool_]) -> Numbers:
    return np.flatnonzero(np.append(is_as_next, False) | np.append(False, is_as_next))
