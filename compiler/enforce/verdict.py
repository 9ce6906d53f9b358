"""The verdict on one call. The gateway, `explain` and a policy's tests all get theirs here."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ..model.limits import PERSON_AGREES, Terms
from .arguments import Cause, OutsideTerms, admitted

if TYPE_CHECKING:
    from ..model.surface import Surface

_MOST_LENIENT_FIRST = ("allowed", "asks", "refused")


class Verdict(NamedTuple):
    """What becomes of one call. `arguments` are those that its server is sent.

    Only a refusal has a `cause`, and a `summary`, which is its reason with no argument quoted.
    """

    word: Literal["allowed", "asks", "refused"]
    reason: str
    arguments: dict[str, Any] | None = None
    cause: Cause | None = None
    summary: str = ""


def judge(
    every_terms: Sequence[Terms], arguments: Mapping[str, Any], root: str | os.PathLike[str]
) -> Verdict:
    """Judges a call of a granted tool. `root` is the folder that holds the artifacts."""
    try:
        to_send = admitted(every_terms, arguments, root)
    except OutsideTerms as refusal:
        return Verdict("refused", str(refusal), cause=refusal.cause, summary=refusal.summary)
    if any(terms.asks for terms in every_terms):
        return Verdict("asks", PERSON_AGREES, to_send)
    if any(terms.limits for terms in every_terms):
        return Verdict("allowed", "it is within every limit", to_send)
    return Verdict("allowed", "it has no limits", to_send)


def verdict(
    surface: "Surface", tool: str, arguments: Mapping[str, Any], root: str | os.PathLike[str]
) -> Verdict:
    """Judges a call by an agent. Of several ways to one tool, the most lenient counts."""
    usable = [access for access in surface.accesses if access.tool in surface.callable_tools]
    # The artifact's own name comes first: an older one can spell a tool otherwise than the policy.
    accesses = [access for access in usable if access.name == tool]
    accesses = accesses or [access for access in usable if access.tool == tool]
    if not accesses:
        return Verdict("refused", "it is not granted", cause="not-granted", summary="not granted")
    accesses.sort(key=lambda access: access.name)
    verdicts = [judge([access.terms], arguments, root) for access in accesses]
    return min(verdicts, key=lambda each: _MOST_LENIENT_FIRST.index(each.word))
