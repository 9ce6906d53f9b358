"""The terms on which a tool is granted: limits on its arguments, a person's consent, a last day."""

import json
import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from datetime import UTC, date, datetime
from pathlib import PurePosixPath
from typing import NamedTuple

from .words import quote

Value = str | int | float | bool
PERSON_AGREES = "a person agrees to each call"
CALLED_DIRECTLY = "it is called directly, where the host can ask a person"


class Limit(NamedTuple):
    """One condition on one argument, or on `a.b` inside one.

    `kind` is its key in a policy. `values` are its folders, hosts, starts or number; those of
    `one_of` and `at_most` are JSON, in which `true` is not `1`. `base` is the policy's folder, from the one that
    holds the artifacts.
    """

    argument: str
    kind: str
    values: tuple[str, ...]
    base: str = "."

    @property
    def words(self) -> str:
        listed = " or ".join(map(quote, self.values))
        if self.kind == "one_of":
            listed = " or ".join(quote(json.loads(value)) for value in self.values)
        return f"{quote(self.argument)} {_VERBS[self.kind]} {listed}"

    def implies(self, other: "Limit") -> bool:
        """Whether every value that passes this passes the other, going by names alone."""
        if (self.argument, self.kind) != (other.argument, other.kind):
            return False
        if self.kind == "not_under":
            return all(
                any(_is_within(its, own) for own in self._folders()) for its in other._folders()
            )
        if self.kind == "under":
            return all(
                any(_is_within(own, its) for its in other._folders()) for own in self._folders()
            )
        is_narrower = _IS_NARROWER[self.kind]
        return all(any(is_narrower(own, its) for its in other.values) for own in self.values)

    def surely_implies(self, other: "Limit") -> bool:
        """The same for a proof, which cannot see whether `docs/a` is a link that leaves `docs`."""
        if not self.implies(other):
            return False
        if self.kind == "under":
            return self._unresolved() <= other._unresolved()
        if self.kind == "not_under":
            return self._unresolved() >= other._unresolved()
        return True

    def _unresolved(self) -> set[PurePosixPath]:
        return {PurePosixPath(self.base, folder) for folder in self.values}

    def _folders(self) -> list[str]:
        return [posixpath.normpath(posixpath.join(self.base, folder)) for folder in self.values]


_VERBS = {
    "under": "is under",
    "not_under": "neither is under nor holds",
    "hosts": "is a URL on",
    "starts_with": "starts with",
    "one_of": "is",
    "at_most": "is at most",
}
KINDS = tuple(_VERBS)
ABOUT_PATHS = ("under", "not_under")
AS_JSON = ("one_of", "at_most")


def _is_within(inner: str, outer: str) -> bool:
    if outer == ".":
        return not inner.startswith(("/", "~")) and inner.split("/")[0] != ".."
    rest = inner.removeprefix(outer.rstrip("/") + "/")
    return inner == outer or (rest != inner and rest.split("/")[0] != "..")


def is_on_host(host: str, pattern: str) -> bool:
    """Both are in lower case, with no final dot. `*.` is any subdomain, and not the domain itself."""
    if pattern.startswith("*."):
        return host.endswith(pattern[1:])
    return host == pattern


_IS_NARROWER: Mapping[str, Callable[[str, str], bool]] = {
    "hosts": is_on_host,
    "starts_with": str.startswith,
    "one_of": str.__eq__,
    "at_most": lambda own, its: float(own) <= float(its),
}


def is_declared(argument: str, declared: Collection[str]) -> bool:
    return argument in declared or argument.partition(".")[0] in declared


def not_implied(
    limits: Iterable[Limit], by: Collection[Limit], surely: bool = False
) -> Iterator[Limit]:
    implies = Limit.surely_implies if surely else Limit.implies
    for limit in limits:
        if not any(implies(other, limit) for other in by):
            yield limit


class Terms(NamedTuple):
    """All must hold for a call to go through. `arguments` are the only ones that it may have."""

    limits: tuple[Limit, ...] = ()
    arguments: tuple[str, ...] | None = None
    asks: bool = False
    until: date | None = None
    # The server marks the tool as needing a person, whom the host asks only about a direct call.
    is_direct_only: bool = False

    @property
    def words(self) -> tuple[str, ...]:
        words = [limit.words for limit in self.limits]
        if self.asks:
            words.append(PERSON_AGREES)
        if self.until:
            words.append(f"it is no later than {self.until}")
        if self.is_direct_only:
            words.append(CALLED_DIRECTLY)
        return tuple(words)

    def looser_than(self, other: "Terms", surely: bool = False) -> list[str]:
        """What the other terms ask and these do not, in words."""
        lacking = [limit.words for limit in not_implied(other.limits, self.limits, surely)]
        if other.asks and not self.asks:
            lacking.append(PERSON_AGREES)
        if other.until and (self.until is None or self.until > other.until):
            lacking.append(f"it is no later than {other.until}")
        if other.limits and other.arguments is not None and not lacking:
            if self.arguments is None:
                lacking.append("it has only the arguments that it declares")
            for name in sorted(set(self.arguments or ()).difference(other.arguments)):
                lacking.append(f"{quote(name)} is not given")
        if other.is_direct_only and not self.is_direct_only:
            lacking.append(CALLED_DIRECTLY)
        return lacking


NO_TERMS = Terms()


def today() -> date:
    """An exception lasts through the end of its day in UTC."""
    return datetime.now(UTC).date()
