"""Holds a call's arguments to their limits. The gateway and `explain --with` both ask here."""

import json
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ..model.limits import ABOUT_PATHS, Limit, Terms, is_on_host, today
from ..model.words import listing, quote
from .paths import Unclear, is_inside, may_overlap, real_folder, real_path

# Only what every parser reads alike: no user name, escape or space before the path.
_URL = re.compile(
    r"https?://(?P<host>[a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:]+\])\.?(:[0-9]{1,5})?([/?#].*)?",
    re.IGNORECASE | re.ASCII,
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_NOT_IN_A_URL = re.compile(r"[\s\\\x00-\x1f\x7f]")

# The other conditions are about the value as it was given, so paths come last. Of those `under` is
# first, so that no refusal tells where a link out of the folder leads.
_TURN = {"under": 1, "not_under": 2}


class OutsideTerms(Exception):
    """`reason` is for the log, and has no argument in it. The message is for the model."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def admitted(
    every_terms: Iterable[Terms], arguments: Mapping[str, Any], root: Path
) -> dict[str, Any]:
    """The arguments to send, in which each path is the absolute one that was checked.

    `root` is the folder that holds the artifacts. Raises OutsideTerms.
    """
    limits: list[Limit] = []
    for terms in every_terms:
        _check_day(terms)
        _check_names(terms, arguments)
        limits += terms.limits
    to_send = dict(arguments)
    bases: dict[str, str] = {}
    for limit in sorted(dict.fromkeys(limits), key=lambda limit: _TURN.get(limit.kind, 0)):
        steps = [limit.argument] if limit.argument in arguments else limit.argument.split(".")
        try:
            if limit.kind in ABOUT_PATHS and limit.base not in bases:
                bases[limit.base] = real_folder(os.path.join(root, limit.base))
            to_send = _checked(to_send, steps, limit, bases.get(limit.base, ""))
        except Unclear as cause:
            message = f"it may be called only if {limit.words}, and {cause}"
            raise OutsideTerms(f"outside the limit that {limit.words}", message) from None
    return to_send


def _check_day(terms: Terms) -> None:
    if terms.until and today() > terms.until:
        reason = f"the exception that granted it ended on {terms.until}"
        raise OutsideTerms(reason, reason)


def _check_names(terms: Terms, arguments: Mapping[str, Any]) -> None:
    """An argument that the catalog does not know of could do what the limits forbid."""
    if terms.arguments is not None and (others := arguments.keys() - set(terms.arguments)):
        message = (
            f"it takes {listing(terms.arguments, 20) or 'no arguments'}, and not {listing(others)}"
        )
        raise OutsideTerms("it was given an argument that it does not declare", message)


def _checked(value: Any, steps: list[str], limit: Limit, base: str, in_a_list: bool = False) -> Any:
    if isinstance(value, list) and not in_a_list:
        if not value:
            raise Unclear("the list is empty")
        return [_checked(item, steps, limit, base, in_a_list=True) for item in value]
    if not steps:
        return _CHECKS[limit.kind](value, limit, base)
    first, *rest = steps
    if not isinstance(value, dict) or first not in value:
        raise Unclear("that argument is missing")
    return {**value, first: _checked(value[first], rest, limit, base)}


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise Unclear("the value is not text")
    return value


def _under(value: Any, limit: Limit, base: str) -> str:
    path = real_path(_text(value), base)
    if not any(is_inside(path, real_folder(each, base)) for each in limit.values):
        raise Unclear(f"{quote(value)} is not, once links and `..` are followed")
    return path


def _not_under(value: Any, limit: Limit, base: str) -> str:
    path = real_path(_text(value), base)
    if any(may_overlap(path, real_folder(each, base)) for each in limit.values):
        raise Unclear(f"{quote(value)} does")
    return path


def _on_a_host(value: Any, limit: Limit, base: str) -> str:
    url = _URL.fullmatch(_text(value))
    if url is None or _NOT_IN_A_URL.search(value):
        raise Unclear(f"{quote(value)} is not a plain http or https URL")
    if not any(is_on_host(url["host"].lower(), pattern) for pattern in limit.values):
        raise Unclear(f"{quote(value)} is on {quote(url['host'])}")
    return str(value)


def _starts_with(value: Any, limit: Limit, base: str) -> str:
    """A server may decode a name, or take a backslash for a slash, or trim it."""
    segments = re.split(r"[/\\]", unquote(unquote(_text(value))))
    if _CONTROL.search(value) or ".." in map(str.strip, segments):
        raise Unclear(f"{quote(value)} has a `..` or a control character in it")
    if not value.startswith(limit.values):
        raise Unclear(f"{quote(value)} does not")
    return str(value)


def _one_of(value: Any, limit: Limit, base: str) -> Any:
    for allowed in map(json.loads, limit.values):
        if value == allowed and isinstance(value, bool) == isinstance(allowed, bool):
            return value
    raise Unclear(f"it is {quote(json.dumps(value, ensure_ascii=False))}")


def _at_most(value: Any, limit: Limit, base: str) -> Any:
    if type(value) not in (int, float) or (type(value) is float and not math.isfinite(value)):
        raise Unclear("the value is not a number")
    if value > json.loads(limit.values[0]):
        raise Unclear("the value is greater")
    return value


_CHECKS: Mapping[str, Callable[[Any, Limit, str], Any]] = {
    "under": _under,
    "not_under": _not_under,
    "hosts": _on_a_host,
    "starts_with": _starts_with,
    "one_of": _one_of,
    "at_most": _at_most,
}
