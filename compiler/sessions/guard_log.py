"""Counts the guard's lines in an agent's log."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from .lines import moment, whole_line

_START = b'{"type": "guard"'


class Stop(NamedTuple):
    """A call that was refused or asked about. `what` is its command's name, or else its tool's."""

    decision: str
    what: str
    statement: str
    would_allow: str
    helper: str


@dataclass
class GuardCounts:
    """`grants` are the lines under `commands` that let a command run."""

    calls: int = 0
    stops: Counter[Stop] = field(default_factory=Counter)
    grants: set[str] = field(default_factory=set)

    def read(self, path: str, agent: str, since: int) -> None:
        """`since` is in microseconds since the epoch."""
        with open(path, "rb") as stream:
            for line in stream:
                entry = whole_line(line) if line.startswith(_START) else None
                if not isinstance(entry, dict) or entry.get("agent") != agent:
                    continue
                if (moment(entry.get("timestamp")) or since) >= since:
                    self._count(entry)

    def _count(self, entry: dict[str, object]) -> None:
        def text(key: str) -> str:
            return str(entry.get(key) or "")

        self.calls += 1
        if isinstance(grants := entry.get("grants"), list):
            self.grants.update(map(str, grants))
        if entry.get("decision") in ("asks", "refused"):
            what = text("command") or text("tool") or "a malformed call"
            stop = Stop(
                text("decision"), what, text("statement"), text("would_allow"), text("helper")
            )
            self.stops[stop] += 1
