"""The guard's lines in the gateway's log. They hold no argument, path or URL of a call."""

import json
import os
from datetime import UTC, datetime

from ..enforce.answer import Answer
from ..enforce.call import Call
from ..enforce.log_file import LogFile
from .agent import CannotGuard, GuardedAgent

_LONGEST_NAME = 128


def log_decision(agent: GuardedAgent, host: str, call: Call, answer: Answer) -> None:
    """A call that the policy has no word for is left out, and the gateway logs a server's."""
    if answer.word == "allowed" and call.kind in (None, "server"):
        return
    line = {
        "type": "guard",
        "timestamp": datetime.now(UTC).isoformat(timespec="microseconds"),
        "agent": agent.name,
        "host": host,
        "helper": call.helper and call.helper[:_LONGEST_NAME],
        "tool": call.tool[:_LONGEST_NAME],
        "kind": call.kind,
        "decision": answer.word,
        "command": answer.command[:_LONGEST_NAME] or None,
        "statement": answer.statement or None,
        "would_allow": answer.would_allow[:_LONGEST_NAME] or None,
        "grants": sorted(answer.grants),
    }
    name = f".amac/logs/{agent.name}.jsonl"
    try:
        path = os.path.join(agent.project, name)
        LogFile(path, lambda: _make_folder(agent.project, name)).append(json.dumps(line))
    except OSError as error:
        cause = f"`{error.filename}`: {error.strerror}" if error.filename else error.strerror
        raise CannotGuard(f"it cannot be logged ({cause}). Tell the user.") from None


def _make_folder(project: str, name: str) -> None:
    from pathlib import Path

    from ..artifacts.private import prepare_store

    prepare_store(Path(project), name)
