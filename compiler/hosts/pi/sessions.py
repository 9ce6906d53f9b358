"""Pi's session files: where they lie, and what they show an agent declaring and calling."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ...deploy.layout import Layout
from ...formats.text import shown
from ...model import ids
from ...model.findings import Finding, Location
from ...model.roles import Agent
from ...model.surface import USUAL_MODE, Names, Surface
from ...model.words import listing, quote
from ...sessions.activity import Activation, Activity, Session
from ...sessions.lines import INVALID, moment
from .facts import ADAPTER, CALL_TOOL, LEAN, PI, TRADITIONAL
from .places import user_folders
from .session_entries import (
    as_mapping,
    as_mappings,
    as_text,
    is_blocked,
    is_not_there,
    read_entry,
    result_text,
    tool_names,
    whoami_result,
)

_Json = dict[str, Any]
_HELPERS_FOLDER = "tasks"


class PiSessions:
    def patterns(self, agent: Agent, layout: Layout, with_helpers: bool = True) -> list[str]:
        body = layout.folder_of(agent)
        if body is None:
            return []
        # Pi names the folder after the working folder as it saw it, which `--base` does not change.
        as_pi_saw_it = layout
        if layout.team:
            as_pi_saw_it = layout._replace(base=Path(layout.team.base))
        folders = [body / "sessions"]
        for working_folder in {body, as_pi_saw_it.folder_of(agent) or body}:
            name = re.sub(r"[/:]", "-", working_folder.as_posix().lstrip("/"))
            folders += [
                each / "sessions" / f"--{name}--" for each in user_folders(agent, layout, body)
            ]
        # A helper's sessions lie in a folder that is named after its parent's.
        names = ("*.jsonl", f"*/{_HELPERS_FOLDER}/*.jsonl") if with_helpers else ("*.jsonl",)
        return [f"{glob.escape(str(folder))}/{name}" for folder in folders for name in names]

    def read(self, path: str, activity: Activity) -> None:
        reader = _SessionReader(path, activity)
        with open(path, "rb") as stream:
            for number, line in enumerate(stream, 1):
                reader.add_line(number, line)
        reader.count_unanswered()
        # How a helper's session starts says nothing of how the agent's does.
        if reader.session.recent and Path(path).parent.name != _HELPERS_FOLDER:
            activity.sessions.append(reader.session)

    def findings(self, surface: Surface, activity: Activity) -> Iterator[Finding]:
        if activity.refused:
            message = f"was refused by Pi or the guard when it tried {listing(activity.refused)}: nothing ran"
            help = "grant what it needs, or correct its instructions"
            yield Finding(rule=ids.REFUSED, message=message, help=help, severity="warning")
        if activity.sessions:
            yield from self._acceptance(surface, activity)

    def _acceptance(self, surface: Surface, activity: Activity) -> Iterator[Finding]:
        """Upstream's test, on the newest session."""
        newest = max(activity.sessions, key=lambda session: session.start)
        help = "run `amac audit`, then restart it"
        caller = CALL_TOOL if surface.mode == LEAN else PI.codemode
        if surface.mode != TRADITIONAL and caller not in (newest.first or ()):
            message = f"did not declare `{caller}` in its newest session, so AMA was not at work"
            yield Finding(
                rule=ids.ACCEPTANCE, message=message, at=newest.at, help=help, tool=caller
            )
        if newest.said is None:
            return
        said, at = newest.said
        # To the adapter, lean mode is AMA mode.
        mode = USUAL_MODE if surface.mode == LEAN else surface.mode
        expected = {"identity": activity.agent, "mode": mode, "profile": surface.profile}
        for what, right in expected.items():
            if said.get(what, right) != right:
                message = f"has {what} {quote(said[what])} in its newest session, "
                message += f"and should have {quote(right)}"
                yield Finding(rule=ids.ACCEPTANCE, message=message, at=at, help=help)


class _Branch(NamedTuple):
    """A session is a tree. `awaiting` are activations that no request has followed yet."""

    declared: Names | None = None
    awaiting: tuple[Activation, ...] = ()


class _Call(NamedTuple):
    tool: str
    at: Location


class _SessionReader:
    def __init__(self, path: str, activity: Activity) -> None:
        self._activity = activity
        self._file = shown(path)
        self.session = Session(at=Location(self._file), start=int(os.path.getmtime(path) * 1e6))
        self._has_header = False
        self._branches: dict[str | None, _Branch] = {}
        self._branch = _Branch()
        self._noted: Names | None = None
        self._call_ids: set[str | None] = set()
        # Whether a call ran is known only from its result.
        self._unanswered: dict[str | None, list[_Call]] = defaultdict(list)

    def count_unanswered(self) -> None:
        for calls in self._unanswered.values():
            for call in calls:
                self._activity.count_call(call.tool, call.at)

    def add_line(self, number: int, line: bytes) -> None:
        entry = read_entry(line)
        if type(entry) is not dict:
            if entry is INVALID and line.strip():
                self._activity.bad_lines += 1
            return
        message = as_mapping(entry.get("message"))
        time = (
            moment(entry.get("timestamp")) or moment(message.get("timestamp")) or self.session.start
        )
        if entry.get("type") == "session":
            if not self._has_header:
                self.session.start, self._has_header = time, True
            return
        at = Location(file=self._file, line=number)
        self._add_entry(entry, message, time, at, line)
        is_whoami = (
            message.get("role") == "toolResult" and message.get("toolName") == ADAPTER.identity_tool
        )
        if is_whoami and time >= self.session.start and (said := whoami_result(line)):
            self.session.said = (said, at)

    def _add_entry(
        self, entry: _Json, message: _Json, time: int, at: Location, line: bytes
    ) -> None:
        activity, session = self._activity, self.session
        key = as_text(entry.get("id"))
        recent = time >= activity.since
        counts = recent and (key is None or (key, time) not in activity.seen)
        activity.seen.add((key, time))

        if "parentId" in entry and entry["parentId"] is None:
            self._branch = _Branch()
        else:
            self._branch = self._branches.get(as_text(entry.get("parentId")), self._branch)
        self._declare(entry, message, at, counts)
        declared = self._branch.declared
        if session.first is None and declared is not None:
            session.first, session.first_is_recent = declared, counts
        if recent and declared is not self._noted:
            self._noted = declared
            for tool in declared or ():
                activity.declared.setdefault(tool, at)
        if recent and message:
            session.recent = True

        if message.get("role") == "assistant":
            self._reply(message, at, counts)
        elif message.get("role") == "toolResult" and counts:
            self._result(message, at, line)
        if key is not None:
            self._branches[key] = self._branch

    def _declare(self, entry: _Json, message: _Json, at: Location, counts: bool) -> None:
        """A checkpoint lists every tool. A system message lists what changed."""
        before = self._branch.declared
        system = checkpoint = as_mapping(entry.get("systemMessage"))
        if not checkpoint and message.get("role") == "system":
            system = message
        if "toolsAdded" not in system and "toolsRemoved" not in system:
            return
        declared = tool_names(system.get("toolsAdded"))
        if before and not checkpoint:
            declared |= before - tool_names(system.get("toolsRemoved"))
        awaiting = self._branch.awaiting
        if counts and before is not None and declared - before:
            activation = Activation(tools=sorted(declared - before), at=at)
            self._activity.activations.append(activation)
            awaiting += (activation,)
        self._branch = _Branch(declared=declared, awaiting=awaiting)

    def _reply(self, message: _Json, at: Location, counts: bool) -> None:
        for block in as_mappings(message.get("content")):
            name = as_text(block.get("name"))
            if block.get("type") == "toolCall" and name:
                call_id = as_text(block.get("id"))
                self._call_ids.add(call_id)
                if counts:
                    self._unanswered[call_id].append(_Call(tool=name, at=at))
        written = as_mapping(message.get("usage")).get("cacheWrite")
        if self._branch.awaiting and type(written) in (int, float):
            for activation in self._branch.awaiting:
                if activation.cache_write is None:
                    activation.cache_write = written
            self._branch = self._branch._replace(awaiting=())

    def _result(self, message: _Json, at: Location, line: bytes) -> None:
        if name := as_text(message.get("toolName")):
            failed = message.get("isError") is True
            call = self._call_answered(as_text(message.get("toolCallId")), name, at)
            # A declared tool exists, so any such words are its own.
            is_undeclared = name not in (self._branch.declared or ())
            answer = result_text(line) if failed else ""
            if is_blocked(answer) or (is_undeclared and is_not_there(name, answer)):
                self._activity.refused[name] += 1
            elif call:
                self._activity.count_call(call.tool, call.at)
                self._activity.failed[name] += failed
        self._nested_calls(as_mapping(message.get("nestedCalls")), at)

    def _call_answered(self, call_id: str | None, name: str, at: Location) -> _Call | None:
        """None for a call that is not to be counted. The result stands in for one that is missing."""
        if call_id not in self._call_ids:
            return _Call(tool=name, at=at)
        waiting = self._unanswered[call_id]
        for call in waiting:
            if call.tool == name:
                waiting.remove(call)
                return call
        return None

    def _nested_calls(self, nested: _Json, at: Location) -> None:
        """`details.calls` repeats these for the screen, and is not read."""
        activity = self._activity
        if nested.get("complete") is False:
            activity.incomplete += 1
        for call in as_mappings(nested.get("calls")):
            name, failed = as_text(call.get("name")), call.get("status") == "error"
            answer = call.get("error") if failed else ""
            if name and (is_blocked(answer) or is_not_there(name, answer)):
                activity.refused[name] += 1
            elif name:
                activity.count_call(name, at, nested=True)
                activity.failed[name] += failed
