"""The verdict on one call. The gateway, `explain` and a policy's tests all get theirs here."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ..model.catalog import EFFECTS, Toolbox
from ..model.limits import PERSON_AGREES, Terms
from .arguments import Cause, OutsideTerms, admitted
from .guard_file import GuardFile
from .marks import MarkedTool, judge_marks

if TYPE_CHECKING:
    from ..model.surface import Access, Surface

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
    every_terms: Sequence[Terms],
    arguments: Mapping[str, Any],
    root: str | os.PathLike[str],
    marked: MarkedTool | None = None,
    guards: Sequence[GuardFile] = (),
) -> Verdict:
    """Judges a call of a granted tool, by its limits and then by `files` and `web`.

    `root` is the folder that holds the artifacts.
    """
    try:
        to_send = admitted(every_terms, arguments, root)
    except OutsideTerms as refusal:
        return Verdict("refused", str(refusal), cause=refusal.cause, summary=refusal.summary)
    if marked and guards:
        answer, to_send = judge_marks(marked, guards, to_send, os.path.abspath(root))
        reason = f"{answer.reason} ({answer.statement})" if answer.statement else answer.reason
        if answer.word == "refused":
            cause: Cause = "outside-limit" if answer.statement else "unclear-value"
            summary = answer.statement or "a path or a URL is missing or unclear"
            return Verdict("refused", reason, cause=cause, summary=summary)
        if answer.word == "asks":
            return Verdict("asks", reason, to_send)
    if any(terms.asks for terms in every_terms):
        return Verdict("asks", PERSON_AGREES, to_send)
    if any(terms.limits for terms in every_terms):
        return Verdict("allowed", "it is within every limit", to_send)
    return Verdict("allowed", "it has no limits", to_send)


def verdict(
    surface: "Surface",
    tool: str,
    arguments: Mapping[str, Any],
    root: str | os.PathLike[str],
    toolbox: Toolbox | None = None,
) -> Verdict:
    """Judges a call by an agent. Of several ways to one tool, the most lenient counts."""
    usable = [access for access in surface.accesses if access.tool in surface.callable_tools]
    # The artifact's own name comes first: an older one can spell a tool otherwise than the policy.
    accesses = [access for access in usable if access.name == tool]
    accesses = accesses or [access for access in usable if access.tool == tool]
    if not accesses:
        return Verdict("refused", "it is not granted", cause="not-granted", summary="not granted")
    accesses.sort(key=lambda access: access.name)
    guard = surface.guard
    binds = guard and any(host.binds_servers for host in guard.hosts)
    guards = [json.loads(guard.data)] if guard and binds else []
    verdicts = [
        judge([access.terms], arguments, root, _marked(access, surface, toolbox), guards)
        for access in accesses
    ]
    return min(verdicts, key=lambda each: _MOST_LENIENT_FIRST.index(each.word))


def _marked(access: "Access", surface: "Surface", toolbox: Toolbox | None) -> MarkedTool | None:
    if toolbox is None or access.calls is None or access.tool not in toolbox.tools:
        return None
    tool, (server, name) = toolbox.tools[access.tool], access.calls
    settings = next((each.settings for each in surface.servers if each.name == server), {})
    return MarkedTool(name, settings, max(tool.effects, key=EFFECTS.index), **tool.places)
