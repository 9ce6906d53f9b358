"""What becomes of a command line, a read, a write or a fetch, for `explain`, `who-can` and `tests`."""

import json
import os
from typing import NamedTuple

from ..enforce.answer import Answer, strictest
from ..enforce.call import Act, Call
from ..enforce.guard import judge_call
from ..enforce.verdict import verdict
from ..model.findings import Location
from ..model.host_tools import READ, SHELL, WEB, WRITE
from ..model.roles import Role
from ..model.surface import Names
from ..model.words import quote
from ..proof.boundaries.history import History
from ..proof.graph import Graph
from ..proof.subjects import Peers

_LENIENT_FIRST = ("allowed", "asks", "refused")
_KINDS = {"run": SHELL, "read": READ, "write": WRITE, "fetch": WEB}


class Ruling(NamedTuple):
    """`statement` is the policy's that decides, such as `commands.deny: git push`, if one does."""

    word: str
    reason: str
    statement: str = ""
    at: Location | None = None


def ruling(act: Act, peers: Peers, graph: Graph) -> Ruling | None:
    """The guard's answer, by the bytes that were proved. None if it depends on an unknown host."""
    kind, surface = _KINDS[act.does], peers.surface
    tools = _tools_for(kind, peers, graph)
    if surface.has_unknown_host and not tools:
        return None
    if not tools:
        reason = f"it has no tool to {act.does} anything with"
        return _with_line(Answer("refused", reason, f"deny: {kind}"), peers)
    body = str(graph.once(History).body_of(peers.parent or peers))
    if kind in (READ, WRITE):
        act = _on_path(act, body)
    by_tool = [_terms_answer(tool, act, peers, graph) for tool in sorted(tools)]
    by_best_tool = min(by_tool, key=lambda answer: _LENIENT_FIRST.index(answer.word))
    return _with_line(strictest([_guards_answer(act, body, peers, graph), by_best_tool]), peers)


def act_instead(tool: str, peers: Peers, graph: Graph) -> str | None:
    """The word, such as `write`, by which to ask about a host's own tool that the guard judges."""
    if peers.role.boundaries:
        for does, kind in _KINDS.items():
            if tool in graph.toolbox.covers[kind]:
                return does
    return None


def _tools_for(kind: str, peers: Peers, graph: Graph) -> Names:
    """The host's tools of a kind and the servers' that are marked for it.

    With none, it is a shell, or else any tool that leads to one of those, such as `subagent`.
    """
    held, toolbox = peers.surface.callable_tools, graph.toolbox
    tools = set(held & toolbox.covers[kind])
    for tool in filter(None, map(toolbox.tools.get, held)):
        takes_it = {
            READ: tool.paths and "read" in tool.effects,
            WRITE: tool.paths and tool.effects != {"read"},
            WEB: tool.urls,
        }
        if tool.on_server and takes_it.get(kind):
            tools.add(tool.name)
    if not tools and kind in peers.surface.shell_work:
        tools.update(held & toolbox.covers[SHELL])
    return frozenset(tools) or graph.holders(peers, toolbox.covers[kind])


def _terms_answer(name: str, act: Act, peers: Peers, graph: Graph) -> Answer:
    """What one tool's `ask` and limits say, where only its paths or URLs are known."""
    tool = graph.toolbox.tools.get(name)
    if tool and tool.on_server:
        arguments = dict.fromkeys(tool.urls if act.does == "fetch" else tool.paths, act.target)
        found = verdict(peers.surface, name, arguments, graph.root)
        if found.cause == "outside-limit":
            return Answer("refused", found.reason, f"limits: {name}")
    if name in peers.surface.asked:
        return Answer("asks", f"{quote(name)} needs a person", f"ask: {name}")
    return Answer("allowed", "no rule objects to it")


def _guards_answer(act: Act, body: str, peers: Peers, graph: Graph) -> Answer:
    agent = peers.parent or peers
    if agent.surface.guard is None:
        return Answer("allowed", "no rule objects to it")
    call = Call(tool="", kind=None, acts=(act,), folder=body, helper=peers.name)
    rules, home = json.loads(agent.surface.guard.data), os.path.expanduser("~")
    return judge_call(call, rules, body, home, project=str(graph.root))


def _on_path(act: Act, body: str) -> Act:
    """A folder stands for all that is in it."""
    path = os.path.join(body, os.path.expanduser(act.target))
    if os.path.isdir(path):
        return Act("read_all" if act.does == "read" else "write_all", path)
    return Act(act.does, path)


def _with_line(answer: Answer, peers: Peers) -> Ruling:
    roles = [peers.role, *([peers.parent.role] if peers.parent else [])]
    statement = answer.statement
    if answer.word == "asks" and answer.command and not statement:
        statement = "commands.otherwise: ask"
    at = next(filter(None, (_line_of(statement, role) for role in roles)), None)
    if at is None and not statement.startswith("own rules"):
        statement = ""
    return Ruling(answer.word, answer.reason, statement, at)


def _line_of(statement: str, role: Role) -> Location | None:
    key, _, text = statement.partition(": ")
    if key in ("deny", "ask"):
        found = (role.denies if key == "deny" else role.asks).get(text)
        return found.at if found else None
    if key == "limits":
        return next((limit.at for limit in role.limits if text in limit.tools), None)
    for boundary in role.boundaries:
        as_list = ", ".join(boundary.patterns) or "[]"
        if boundary.key == key and (text in (*boundary.patterns, as_list) or not text):
            return role.boundary_at(key, text or as_list)
    return None
