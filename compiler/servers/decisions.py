"""The gateway's log: one JSON line a decision, with no arguments and no results."""

import json
import os
import sys
from datetime import UTC, datetime
from pathlib import Path

_LONGEST_NAME = 128


class DecisionLog:
    def __init__(self, path: Path, agent: str) -> None:
        self._agent = agent
        self._descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)

    def record(self, route: str, tool: str, decision: str, reason: str | None = None) -> None:
        """Written before the call is sent, so that a crash cannot lose the record of a call that was made."""
        line = {
            "type": "gateway",
            "timestamp": datetime.now(UTC).isoformat(timespec="microseconds"),
            "agent": self._agent,
            "route": route,
            "tool": tool[:_LONGEST_NAME],
            "decision": decision,
            "reason": reason,
        }
        try:
            os.write(self._descriptor, json.dumps(line).encode() + b"\n")
        except OSError as error:
            print(f"amac: cannot write the log: {error.strerror}", file=sys.stderr)
