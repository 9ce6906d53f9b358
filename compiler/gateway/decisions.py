"""The gateway's log: one JSON line a call, with no arguments and no results.

A line is written before its call is sent, so that a crash cannot lose the record of a call that
was made. It ends in blank space, where the outcome is filled in.
"""

import json
import secrets
import time
from datetime import UTC, datetime

from .grants import Grants
from .log_file import LogFile, Place

_LONGEST_NAME = 128
_ENDING_WIDTH = 72


class DecisionLog:
    def __init__(self, file: LogFile, grants: Grants) -> None:
        self.file = file
        self._grants = grants
        self._session = secrets.token_hex(8)

    def entry(self, route: str, tool: str) -> "Entry":
        return Entry(self, route, tool[:_LONGEST_NAME])

    def beginning(
        self, route: str, tool: str, decision: str, reason: str | None, asked: bool
    ) -> bytes:
        artifact = self._grants.at_start
        fields: dict[str, object] = {
            "type": "gateway",
            "timestamp": datetime.now(UTC).isoformat(timespec="microseconds"),
            "agent": artifact.agent,
            "route": route,
            "tool": tool,
            "decision": decision,
            "reason": reason,
            "session": self._session,
            "artifact": artifact.digest,
        }
        if asked:
            fields["asked"] = True
        if self._grants.latest.digest != artifact.digest:
            fields["artifact_on_disk"] = self._grants.latest.digest
        return json.dumps(fields).removesuffix("}").encode()


class Entry:
    """One call's line."""

    def __init__(self, log: DecisionLog, route: str, tool: str) -> None:
        self._log = log
        self._route = route
        self._tool = tool
        self._began = time.perf_counter()
        self._beginning: bytes | None = None
        self._place: Place | None = None
        self._asked = False

    def mark_asked(self) -> None:
        self._asked = True

    def allow(self) -> None:
        if self._beginning:
            return
        self._decide("allowed", None)
        if self._log.file.can_be_rewritten:
            self._place = self._log.file.append(self._line('"unknown", "duration_ms": null'))

    def refuse(self, decision: str, reason: str) -> None:
        self._decide(decision, reason)
        self.end("not-run")

    def end(self, outcome: str, http_status: int | None = None) -> None:
        if self._asked:
            self._decide("refused", "the question was not answered")
        self._decide("unavailable", "the call ended while its server was starting")
        milliseconds = (time.perf_counter() - self._began) * 1000
        ending = f'"{outcome}", "duration_ms": {milliseconds:.1f}'
        if http_status:
            ending += f', "http_status": {http_status}'
        if self._place:
            self._log.file.rewrite(self._place, self._line(ending))
        else:
            self._log.file.append(self._line(ending))

    def _decide(self, decision: str, reason: str | None) -> None:
        """The first decision stands."""
        if self._beginning is None:
            self._beginning = self._log.beginning(
                self._route, self._tool, decision, reason, self._asked
            )

    def _line(self, ending: str) -> bytes:
        assert self._beginning
        return self._beginning + f', "outcome": {ending}}}'.ljust(_ENDING_WIDTH).encode() + b"\n"
