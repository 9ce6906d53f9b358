"""Asks a person whether one call may go through. Only an explicit yes is a yes."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

import anyio

from ..client.failures import ServerDown
from ..client.messages import Json
from ..client.session import Caller
from ..model.words import printable, quote
from .calls import CallRefused
from .decisions import LoggedCall

SECONDS_TO_ANSWER = 600
# A person must be shown all that they agree to, and nobody reads more than this.
LONGEST_SHOWN = 100_000
_ABSOLUTE_PATH = re.compile(r"/[^\0\n]{1,4096}")
_FIELD = "allow"


def links_among(value: Any) -> Iterator[tuple[str, str]]:
    """Each absolute path in the arguments that goes through a link, and where it leads."""
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from links_among(each)
    elif isinstance(value, str) and _ABSOLUTE_PATH.fullmatch(value):
        target = os.path.realpath(value)
        if target != os.path.normpath(value):
            yield value, target


def what_is_agreed(arguments: Json | None) -> Json:
    """All that a person's yes covers. The call goes on only if this is still the same."""
    return {"arguments": arguments or {}, "links": list(links_among(arguments))}


def question_about(agent: str, tool: str, arguments: Json, why: str = "") -> Json:
    """A form with one required field and no default, since Codex accepts an empty form by itself.

    Claude Code shows three lines. So the longest argument has the last, and the others share one.
    """
    links = [f"{quote(path)} leads to {quote(target)}" for path, target in links_among(arguments)]
    heading = f"Agent {quote(agent)} wants to call {quote(tool)}"
    if remarks := [*filter(None, [why]), *links]:
        heading += f" ({'; '.join(remarks)})"
    pairs = [json.dumps({key: each}, ensure_ascii=False)[1:-1] for key, each in arguments.items()]
    pairs.sort(key=len)
    lines = [f"{heading} with {'these arguments:' if pairs else 'no arguments.'}"]
    lines += filter(None, [", ".join(pairs[:-1]), *pairs[-1:]])
    field = {"type": "boolean", "title": "Allow this call?"}
    return {
        "message": "\n".join(map(printable, lines)),
        "requestedSchema": {"type": "object", "properties": {_FIELD: field}, "required": [_FIELD]},
    }


async def require_consent(
    agent: str, tool: str, arguments: Json, why: str, caller: Caller, logged: LoggedCall
) -> None:
    """Raises CallRefused unless the person agrees. `why` is set if only this call needs that."""
    question = question_about(agent, tool, arguments, why)
    if not caller.can_ask(question):
        raise _refusal(tool, why, "this host cannot ask a person")
    if len(question["message"]) > LONGEST_SHOWN:
        raise _refusal(
            tool, why, f"the arguments are too long to show, at over {LONGEST_SHOWN:,} characters"
        )
    logged.mark_asked()
    try:
        with anyio.fail_after(SECONDS_TO_ANSWER):
            answer = await caller.ask(question)
    except (TimeoutError, ServerDown):
        raise _refusal(tool, why, "the question was not answered") from None
    match answer:
        case {"action": "accept", "content": {"allow": True}}:
            return
        case {"action": "cancel"}:
            raise _refusal(tool, why, "the question was cancelled")
    raise _refusal(tool, why, "the person did not agree")


def _refusal(tool: str, why: str, reason: str) -> CallRefused:
    need = f"A person must agree to each call of {quote(tool)}"
    if why:
        need = f"This call of {quote(tool)} needs a person, as {why}"
    message = f"{need}, and {reason}. Nothing ran."
    return CallRefused(decision="refused", reason=reason, message=message)
