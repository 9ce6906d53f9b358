"""Holds a call's arguments to their limits."""

import json
import math
import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Literal
from urllib.parse import unquote

from ..model.limits import Limit, Terms, is_on_host, today
from ..model.words import listing, quote
from .answer import Unclear
from .paths import (
    Place,
    UnclearPath,
    folder_named,
    is_under,
    overlaps,
    places_meant,
    refuse_wildcards,
)
from .web import host_and_port

Cause = Literal[
    "not-granted",
    "ended",
    "undeclared-argument",
    "missing-argument",
    "wrong-type",
    "unclear-value",
    "outside-limit",
]
# A call with one of these faults is refused whatever the limits allow, so it shows nothing of them.
MALFORMED: tuple[Cause, ...] = ("undeclared-argument", "missing-argument", "wrong-type")

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")

# Paths are made absolute, so they are checked after the conditions on the value as it was given.
# `under` comes first, so that no refusal tells where a link out of the folder leads.
_TURN = {"under": 1, "not_under": 2}


class OutsideTerms(Exception):
    """The message is for the model. `summary` is for the log, and quotes no argument."""

    def __init__(self, cause: Cause, message: str, summary: str = "") -> None:
        super().__init__(message)
        self.cause = cause
        self.summary = summary


def admitted(
    every_terms: Iterable[Terms], arguments: Mapping[str, Any], root: str | os.PathLike[str]
) -> dict[str, Any]:
    """Returns the arguments to send, with each limited path made absolute, or raises OutsideTerms.

    `root` is the folder that holds the artifacts.
    """
    limits: list[Limit] = []
    for terms in every_terms:
        _check_day(terms)
        _check_names(terms, arguments)
        limits += terms.limits
    to_send = dict(arguments)
    refusals = []
    for limit in sorted(dict.fromkeys(limits), key=lambda limit: _TURN.get(limit.kind, 0)):
        try:
            to_send = _within(limit, to_send, os.path.abspath(root))
        except OutsideTerms as fault:
            message = f"it may be called only if {limit.words}, and {fault}"
            refusals.append(
                OutsideTerms(fault.cause, message, f"outside the limit that {limit.words}")
            )
    if refusals:
        raise next((each for each in refusals if each.cause in MALFORMED), refusals[0])
    return to_send


def _check_day(terms: Terms) -> None:
    if terms.until and today() > terms.until:
        reason = f"the exception that allowed it ended on {terms.until}"
        raise OutsideTerms("ended", reason, reason)


def _check_names(terms: Terms, arguments: Mapping[str, Any]) -> None:
    """Refuses a key that a server could read in place of a limited one."""
    declared = terms.arguments
    if declared is not None and (others := arguments.keys() - set(declared)):
        message = f"it takes {listing(declared, 20) or 'no arguments'}, and not {listing(others)}"
        summary = "it was given an argument that it does not declare"
        raise OutsideTerms("undeclared-argument", message, summary)
    # A tool that declares both `-a` and `-A` tells them apart.
    waiting: list[Any] = [arguments] if declared is None else list(arguments.values())
    while waiting and terms.limits:
        value = waiting.pop()
        if isinstance(value, Mapping):
            _refuse_repeats(value.keys())
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value


def _refuse_repeats(keys: Collection[str]) -> None:
    """Servers in Go and .NET match keys in any case, and take the last."""
    seen: dict[str, str] = {}
    for key in keys:
        first = seen.setdefault(str(key).upper().casefold(), key)
        if first != key:
            message = f"it has both {quote(first)} and {quote(key)}, which a server may read as one"
            raise OutsideTerms("unclear-value", message, "it repeats a key in another case")


def _within(limit: Limit, arguments: dict[str, Any], root: str) -> Any:
    steps = [limit.argument] if limit.argument in arguments else limit.argument.split(".")
    try:
        return _checked(arguments, steps, limit, root)
    except UnclearPath as fault:
        raise OutsideTerms("unclear-value", str(fault)) from None


def _checked(value: Any, steps: list[str], limit: Limit, root: str, in_a_list: bool = False) -> Any:
    """Follows `steps` into objects, and into each item of a list, and checks what is there."""
    if isinstance(value, list) and not in_a_list:
        if not value:
            raise OutsideTerms("missing-argument", "the list is empty")
        return [_checked(item, steps, limit, root, in_a_list=True) for item in value]
    if not steps:
        return _CHECKS[limit.kind](value, limit, root)
    first, *rest = steps
    if not isinstance(value, dict) or first not in value:
        raise OutsideTerms("missing-argument", "that argument is missing")
    return {**value, first: _checked(value[first], rest, limit, root)}


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise OutsideTerms("wrong-type", "the value is not text")
    return value


def _number(value: Any) -> int | float:
    if type(value) is int or (type(value) is float and math.isfinite(value)):
        return value
    raise OutsideTerms("wrong-type", "the value is not a number")


def _places(value: Any, limit: Limit, root: str) -> tuple[list[Place], list[Place]]:
    """What the path could mean, and the limit's folders."""
    base = folder_named(limit.base, root).target
    return places_meant(_text(value), base), [folder_named(each, base) for each in limit.values]


def _under(value: Any, limit: Limit, root: str) -> str:
    places, folders = _places(value, limit, root)
    if not all(is_under(place, folders) for place in places):
        message = f"{quote(value)} is not, once links and `..` are followed"
        raise OutsideTerms("outside-limit", message)
    return places[0].asked


def _not_under(value: Any, limit: Limit, root: str) -> str:
    places, folders = _places(value, limit, root)
    if any(overlaps(place, folders) for place in places):
        raise OutsideTerms("outside-limit", f"{quote(value)} does")
    refuse_wildcards(places[0], folders)
    return places[0].asked


def _on_a_host(value: Any, limit: Limit, root: str) -> Any:
    try:
        host, port = host_and_port(_text(value))
    except Unclear:
        message = f"{quote(value)} is not a plain http or https URL"
        raise OutsideTerms("unclear-value", message) from None
    if not any(is_on_host(f"{host}:{port}", each) for each in limit.values):
        raise OutsideTerms("outside-limit", f"{quote(value)} is on {quote(host)}, port {port}")
    return value


def _starts_with(value: Any, limit: Limit, root: str) -> Any:
    # A server may decode a name, or take a backslash for a slash, or trim it.
    segments = re.split(r"[/\\]", unquote(unquote(_text(value))))
    if _CONTROL.search(value) or ".." in map(str.strip, segments):
        message = f"{quote(value)} has a `..` or a control character in it"
        raise OutsideTerms("unclear-value", message)
    if not value.startswith(limit.values):
        raise OutsideTerms("outside-limit", f"{quote(value)} does not")
    return value


def _one_of(value: Any, limit: Limit, root: str) -> Any:
    for allowed in map(json.loads, limit.values):
        if value == allowed and isinstance(value, bool) == isinstance(allowed, bool):
            return value
    raise OutsideTerms("outside-limit", f"it is {quote(json.dumps(value, ensure_ascii=False))}")


def _in_range(value: Any, limit: Limit, root: str) -> Any:
    least, most = limit.bounds
    if _number(value) > most:
        raise OutsideTerms("outside-limit", "the value is greater")
    if value < least:
        raise OutsideTerms("outside-limit", "the value is less")
    return value


_CHECKS: Mapping[str, Callable[[Any, Limit, str], Any]] = {
    "under": _under,
    "not_under": _not_under,
    "hosts": _on_a_host,
    "starts_with": _starts_with,
    "one_of": _one_of,
    "at_most": _in_range,
    "at_least": _in_range,
}
