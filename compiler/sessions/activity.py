"""What one agent's sessions and gateway log show it declaring and calling."""

import os
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..load.built_in import fixed
from ..load.text import shown
from ..model.findings import Location
from ..model.surface import Names
from .entries import as_mapping, as_mappings, as_text, read_entry, tool_names, whoami_result
from .lines import INVALID, moment


@dataclass
class Activation:
    """Tools that became direct in mid-session, and the cache write of the next request on that branch."""

    tools: list[str]
    at: Location
    cache_write: float | None = None


@dataclass
class Session:
    """`first` is what the first prompt declared; `whoami` is the last thing that `cb_whoami` said."""

    at: Location
    start: int
    recent: bool = False
    first: Names | None = None
    first_is_recent: bool = False
    whoami: tuple[dict[str, str], Location] | None = None


class _Branch(NamedTuple):
    declared: Names | None = None
    awaiting: tuple[Activation, ...] = ()


class Activity:
    """Only what happened from `since` on is counted. A fork's copy of its history is counted once."""

    def __init__(self, agent: str, since: int) -> None:
        self._agent, self._since = agent, since
        self._seen: set[Any] = set()
        self.direct: Counter[str] = Counter()
        self.nested: Counter[str] = Counter()
        self.failed: Counter[str] = Counter()
        self.refused: Counter[str] = Counter()
        self.called: dict[str, Location] = {}
        self.declared: dict[str, Location] = {}
        self.activations: list[Activation] = []
        self.sessions: list[Session] = []
        self.files = self.bad_lines = self.incomplete = 0

    def read(self, path: str) -> None:
        self.files += 1
        file = shown(path)
        session = Session(Location(file), int(os.path.getmtime(path) * 1e6))
        branches: dict[Any, _Branch] = {}
        branch, noted, is_session = _Branch(), None, False
        calls: set[Any] = set()
        with open(path, "rb") as stream:
            for number, line in enumerate(stream, 1):
                entry = read_entry(line)
                if type(entry) is not dict:
                    self.bad_lines += entry is INVALID and bool(line.strip())
                    continue
                message = as_mapping(entry.get("message"))
                when = moment(entry.get("timestamp")) or moment(message.get("timestamp"))
                time = when or session.start
                at = Location(file, number)
                if entry.get("type") == "gateway":
                    self._decision(entry, time, at)
                    continue
                if entry.get("type") == "session":
                    session.start = session.start if is_session else time
                    is_session = True
                    continue
                key = as_text(entry.get("id"))
                recent = time >= self._since
                counted = recent and (key is None or (key, time) not in self._seen)
                self._seen.add((key, time))
                branch = branches.get(
                    as_text(entry.get("parentId")), _Branch() if entry.get("parentId", 0) is None else branch
                )
                branch = self._declare(entry, message, branch, at, counted)
                if session.first is None and branch.declared is not None:
                    session.first, session.first_is_recent = branch.declared, counted
                if recent and branch.declared is not noted:
                    noted = branch.declared
                    self.declared = dict.fromkeys(noted or (), at) | self.declared
                session.recent |= recent and bool(message)
                if message.get("role") == "assistant":
                    branch = self._reply(message, branch, calls, at, counted)
                elif message.get("role") == "toolResult":
                    if counted:
                        self._result(message, calls, at)
                    if message.get("toolName") == fixed("adapter")["identity_tool"] and time >= session.start:
                        session.whoami = (said, at) if (said := whoami_result(line)) else session.whoami
                if key is not None:
                    branches[key] = branch
        if session.recent:
            self.sessions.append(session)

    def _declare(
        self, entry: dict[str, Any], message: dict[str, Any], branch: _Branch, at: Location, counted: bool
    ) -> _Branch:
        checkpoint = as_mapping(entry.get("systemMessage"))
        system = checkpoint or (message if message.get("role") == "system" else {})
        if "toolsAdded" not in system and "toolsRemoved" not in system:
            return branch
        kept = frozenset() if checkpoint else (branch.declared or frozenset()) - tool_names(system.get("toolsRemoved"))
        declared = kept | tool_names(system.get("toolsAdded"))
        if counted and branch.declared is not None and (added := declared - branch.declared):
            self.activations.append(Activation(sorted(added), at))
            return _Branch(declared, (*branch.awaiting, self.activations[-1]))
        return branch._replace(declared=declared)

    def _reply(self, message: dict[str, Any], branch: _Branch, calls: set[Any], at: Location, counted: bool) -> _Branch:
        for block in as_mappings(message.get("content")):
            if block.get("type") == "toolCall" and (name := as_text(block.get("name"))):
                calls.add(as_text(block.get("id")))
                if counted:
                    self._count(self.direct, name, at)
        written = as_mapping(message.get("usage")).get("cacheWrite")
        if not branch.awaiting or type(written) not in (int, float):
            return branch
        for activation in branch.awaiting:
            activation.cache_write = written if activation.cache_write is None else activation.cache_write
        return branch._replace(awaiting=())

    def _result(self, message: dict[str, Any], calls: set[Any], at: Location) -> None:
        if name := as_text(message.get("toolName")):
            if as_text(message.get("toolCallId")) not in calls:
                self._count(self.direct, name, at)
            self.failed[name] += message.get("isError") is True
        # `details.calls` repeats these for the screen, and is not read.
        nested = as_mapping(message.get("nestedCalls"))
        self.incomplete += nested.get("complete") is False
        for call in as_mappings(nested.get("calls")):
            if name := as_text(call.get("name")):
                self._count(self.nested, name, at)
                self.failed[name] += call.get("status") == "error"

    def _decision(self, entry: dict[str, Any], time: int, at: Location) -> None:
        tool, decision = as_text(entry.get("tool")), entry.get("decision")
        own = entry.get("agent") == self._agent and entry.get("route") != "start"
        if not tool or not own or time < self._since or tool == fixed("gateway")["find"]["name"]:
            return
        if decision == "refused":
            self.refused[tool] += 1
        else:
            self._count(self.direct if entry.get("route") == "direct" else self.nested, tool, at)
            self.failed[tool] += decision != "allowed"

    def _count(self, counter: Counter[str], tool: str, at: Location) -> None:
        counter[tool] += 1
        self.called.setdefault(tool, at)
