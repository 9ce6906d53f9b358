"""The terms on which a tool is granted: limits on its arguments, a person's consent, a last day."""

import json
import math
import posixpath
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import UTC, date, datetime
from pathlib import PurePosixPath
from typing import NamedTuple

from .words import quote

Value = str | int | float | bool
PERSON_AGREES = "a person agrees to each call"
CALLED_DIRECTLY = "it is called directly, where the host can ask a person"


_VERBS = {
    "under": "is under",
    "not_under": "neither is under nor holds",
    "hosts": "is a URL on",
    "starts_with": "starts with",
    "one_of": "is",
    "at_most": "is at most",
    "at_least": "is at least",
}
KINDS = tuple(_VERBS)
ABOUT_PATHS = ("under", "not_under")
ABOUT_NUMBERS = ("at_most", "at_least")
AS_JSON = ("one_of", *ABOUT_NUMBERS)
# Servers read a count of 0 or -1 as "all".
DEFAULT_FLOOR = 1
_STANDARD_PORTS = frozenset({"80", "443"})


class Limit(NamedTuple):
    """One condition on one argument, or on `a.b` inside one.

    `kind` is its key in a policy. `values` are its folders, hosts, starts or number. Those of the
    kinds in `AS_JSON` are JSON, in which `true` is not `1`. `base` is the policy's folder, from
    the one that holds the artifacts. `floor` is the least number that `at_most` lets pass.
    """

    argument: str
    kind: str
    values: tuple[str, ...]
    base: str = "."
    floor: int | float = DEFAULT_FLOOR

    @property
    def words(self) -> str:
        values = map(json.loads, self.values) if self.kind == "one_of" else self.values
        words = f"{quote(self.argument)} {_VERBS[self.kind]} {' or '.join(map(quote, values))}"
        if self.kind == "at_most":
            words += f" and at least {quote(self.floor)}"
        return words

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest number that passes `at_most` or `at_least`."""
        number = json.loads(self.values[0])
        return (self.floor, number) if self.kind == "at_most" else (number, math.inf)

    def implies(self, other: "Limit") -> bool:
        """Whether every value that passes this passes the other, going by names alone."""
        if self == other:
            return True
        if self.argument != other.argument:
            return False
        if self.kind in ABOUT_NUMBERS and other.kind in ABOUT_NUMBERS:
            return other.bounds[0] <= self.bounds[0] and self.bounds[1] <= other.bounds[1]
        if self.kind != other.kind:
            return False
        if self.kind == "under":
            return _all_within(self._folders(), other._folders())
        if self.kind == "not_under":
            return _all_within(other._folders(), self._folders())
        extra = set(self.values).difference(other.values)
        if self.kind == "hosts":
            return all(any(is_on_host(own, its) for its in other.values) for own in extra)
        if self.kind == "starts_with":
            return all(own.startswith(other.values) for own in extra)
        return not extra

    def surely_implies(self, other: "Limit") -> bool:
        """The same for a proof, which cannot see whether `docs/a` is a link that leaves `docs`."""
        if not self.implies(other):
            return False
        if self != other and self.kind == "under":
            return self._unresolved() <= other._unresolved()
        if self != other and self.kind == "not_under":
            return self._unresolved() >= other._unresolved()
        return True

    def _unresolved(self) -> set[PurePosixPath]:
        return {PurePosixPath(self.base, folder) for folder in self.values}

    def _folders(self) -> set[str]:
        return {posixpath.normpath(posixpath.join(self.base, folder)) for folder in self.values}


def limits_on(argument: str, conditions: Mapping[str, tuple[str, ...]], base: str) -> list[Limit]:
    """The limits that one entry of a role's `limits` puts on one argument.

    `at_least` moves the floor only of the `at_most` beside it, so no role can lift its parent's.
    """
    limits = {
        kind: Limit(argument, kind, values, base if kind in ABOUT_PATHS else ".")
        for kind, values in conditions.items()
    }
    if "at_most" in limits and "at_least" in limits:
        limits["at_most"] = limits["at_most"]._replace(floor=limits.pop("at_least").bounds[0])
    return list(limits.values())


def _all_within(inner: set[str], outer: set[str]) -> bool:
    return all(not outer.isdisjoint(_with_parents(folder)) for folder in inner - outer)


def _with_parents(folder: str) -> Iterator[str]:
    """`a/b`, `a` and `.`. It stops at `..` and at a home folder, whose parents have no known name."""
    while True:
        yield folder
        parent, name = posixpath.split(folder)
        if name in ("", ".", "..") or (not parent and name.startswith("~")):
            return
        folder = parent or "."


def is_on_host(host: str, pattern: str) -> bool:
    """Whether `pattern` covers `host`. Both are in lower case, with no final dot.

    `*.` is any subdomain, and not the domain itself. With no `:PORT` or `:*`, either one means the
    standard ports.
    """
    (name, ports), (allowed, allowed_ports) = _name_and_ports(host), _name_and_ports(pattern)
    if "*" not in allowed_ports and not ports <= allowed_ports:
        return False
    return name.endswith(allowed[1:]) if allowed.startswith("*.") else name == allowed


def _name_and_ports(host: str) -> tuple[str, frozenset[str]]:
    name, colon, port = host.rpartition(":")
    if not colon or host.endswith("]"):
        return host, _STANDARD_PORTS
    return name.removesuffix("."), frozenset({port.lstrip("0")})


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
