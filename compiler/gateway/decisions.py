"""The lines of the gateway's log. They hold no arguments and no results.

Each call has one line with its decision. A call that goes to a server has it written first, so
that a crash cannot lose it, and gets a second line with its outcome.
"""

import json
import secrets
import time
from datetime import UTC, datetime
from itertools import count
from typing import Any

from ..enforce.log_file import LogFile
from .calls import CallRefused
from .grants import Grants
from .notices import tell_user

_LONGEST_NAME = 128


class DecisionLog:
    def __init__(self, file: LogFile, grants: Grants) -> None:
        self._file = file
        self._grants = grants
        self._session = secrets.token_hex(8)
        self._numbers = count(1)
        self._is_failing = False

    def begin(self, route: str, tool: str) -> "LoggedCall":
        return LoggedCall(self, route=route, tool=tool[:_LONGEST_NAME], call=next(self._numbers))

    def write(self, kind: str, fields: dict[str, Any]) -> bool:
        """Returns whether the line was written."""
        artifact, on_disk = self._grants.at_start, self._grants.latest.digest
        line = {
            "type": kind,
            "timestamp": datetime.now(UTC).isoformat(timespec="microseconds"),
            "agent": artifact.agent,
            **fields,
            "session": self._session,
        }
        if "decision" in fields:
            line["artifact"] = artifact.digest
            if on_disk != artifact.digest:
                line["artifact_on_disk"] = on_disk
        try:
            self._file.append(json.dumps(line))
        except OSError as error:
            if not self._is_failing:
                tell_user(f"cannot write the log, so no call can run: {error.strerror}")
            self._is_failing = True
            return False
        self._is_failing = False
        return True


class LoggedCall:
    """Writes the lines of one call. `fields` are in each of them."""

    def __init__(self, log: DecisionLog, **fields: Any) -> None:
        self._log = log
        self._fields = fields
        self._began = time.perf_counter()
        self._was_sent = False
        self._decision: dict[str, str | None] = {
            "decision": "unavailable",
            "reason": "the call ended while its server was starting",
        }

    def mark_asked(self) -> None:
        self._fields["asked"] = True
        self._decision = {"decision": "refused", "reason": "the question was not answered"}

    def before_sending(self) -> None:
        """Records that the call is allowed. Raises CallRefused if that cannot be done."""
        allowed = self._fields | {"decision": "allowed", "reason": None}
        if not (self._was_sent or self._log.write("gateway", allowed)):
            message = "The gateway cannot write its log, so nothing ran. The disk may be full."
            raise CallRefused("unavailable", "the log could not be written", message)
        self._was_sent = True

    def decide(self, decision: str, reason: str | None, outcome: str = "not-run") -> None:
        """Ends a call that the gateway answers by itself."""
        self._decision = {"decision": decision, "reason": reason}
        self.end(outcome)

    def end(self, outcome: str, **details: Any) -> None:
        milliseconds = round((time.perf_counter() - self._began) * 1000, 1)
        ending = {"outcome": outcome, "duration_ms": milliseconds, **details}
        if self._was_sent:
            self._log.write("gateway-outcome", self._fields | ending)
        else:
            self._log.write("gateway", self._fields | self._decision | ending)
