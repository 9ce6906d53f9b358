"""`explain` and `who-can`, as text, JSON or a Mermaid graph."""

import json
from collections.abc import Iterator
from itertools import pairwise
from textwrap import fill

from ..model import ids
from ..model.host_tools import BASH, HOST_TOOLS
from ..model.ids import Description
from ..model.policy import ExceptionSpec
from ..model.words import count, printable, quote
from ..operations.reviewing.explain import Explanation
from ..policy.keys import role_lines
from ..proof.graph import Graph
from ..proof.status import ToolStatus
from ..proof.subjects import Peers
from .as_json import Json, exception_json, place, result_json
from .findings import notes_text, path_text, tally
from .table import table

_VERBS = {None: "cannot reach", "indirect": "can reach", "dormant": "is allowed"}


def exposure_text(exposure: str | None) -> str:
    return (exposure or "no").replace("_", " ")


def rule_text(rule: str, description: Description) -> str:
    return f"{rule}: {description.title}\n\n{fill(description.explanation, 88)}\n"


def _tokens_text(peers: Peers, graph: Graph) -> str:
    tokens = peers.runtime.tokens(peers.surface, graph.toolbox)
    estimates = [f"{number:,} on {version}" for version, number in tokens.by_version.items()]
    text = f"about {tokens.estimated:,} schema tokens a request, "
    if estimates:
        text = f"schema tokens a request: about {' and '.join(estimates)}, "
    text += f"against {tokens.all_direct:,} {tokens.baseline}"
    if tokens.unsized:
        return f"{text} (an estimate, guessing the size of {count(tokens.unsized, 'tool')})"
    return f"{text} (an estimate)"


def _cap_text(peers: Peers) -> str:
    direct = count(len(peers.surface.capped), "direct server tool")
    if peers.is_uncapped:
        return f"{direct}, with no cap in `mode: {peers.uncapped_mode}`"
    return f"{direct}, with a cap of {peers.role.cap}"


def _graph(explanation: Explanation) -> Graph:
    assert explanation.result.proof is not None
    return explanation.result.proof.graph


def _closing(explanation: Explanation) -> str:
    result = explanation.result
    notes = [*result.notes, *result.advice]
    for finding in result.findings:
        if finding.rule == ids.ROLLED_BACK and finding.agent in explanation.tools:
            notes.append(finding.message)
    notes += map(_exception_text, explanation.exceptions)
    if not result.ok:
        notes.append(f"the proof fails, with {tally(result.findings)}; `amac compile` shows them")
    return notes_text(notes)


def _exception_text(exception: ExceptionSpec) -> str:
    return f"by an exception, {exception.words}: {quote(exception.why)}"


def overview_text(explanation: Explanation) -> str:
    graph = _graph(explanation)
    cells = {peers: _overview_cells(peers, graph) for peers in graph.subjects}
    rows = [[name, *cells[peers]] for name, peers in graph.peers_of.items()]
    figures = ["direct/cap", "on demand", "activatable", "indirect", "tokens", "all direct"]
    text = table(["agent", "role", "runtime", *figures], rows, numeric=figures)
    estimate_note = "tokens are an estimate of the server tools' schemas in each request"
    versions = set()
    for peers in graph.subjects:
        versions.update(list(peers.runtime.tokens(peers.surface, graph.toolbox).by_version)[:1])
    if versions:
        estimate_note += (
            f", on {' and '.join(sorted(versions))}; `amac explain AGENT` has other versions"
        )
    return text + "\n" + notes_text([estimate_note]) + _closing(explanation)


def _overview_cells(peers: Peers, graph: Graph) -> list[object]:
    surface = peers.surface
    on_demand = surface.names("on_demand")
    tokens = peers.runtime.tokens(surface, graph.toolbox)
    return [
        peers.role.name,
        peers.runtime.name,
        f"{len(surface.capped)}/{'-' if peers.is_uncapped else peers.role.cap}",
        len(on_demand),
        len(surface.names("activatable") - on_demand),
        len(graph.reach(peers) - surface.held),
        f"{tokens.estimated:,}",
        f"{tokens.all_direct:,}",
    ]


def agent_text(explanation: Explanation, agent: str) -> str:
    graph = _graph(explanation)
    peers = graph.peers_of[agent]
    role, surface = peers.role, peers.surface
    rows = []
    for each in explanation.tools[agent]:
        exposure = "denied" if each.status == "denied" else exposure_text(each.exposure)
        rows.append([each.tool, exposure, each.reason, each.at or ""])
    runtime = f"runtime `{peers.runtime.name}`"
    lines = [
        f"{agent}: role {quote(role.name)}, {runtime}, profile {quote(role.profile)}",
        _cap_text(peers),
        _tokens_text(peers, graph),
        *role_lines(role, graph.toolbox),
    ]
    if surface.hosts:
        lines.append(f"host: {', '.join(surface.hosts)}")
    for server in surface.servers:
        if "auth" in server.settings:
            lines.append(f"server {quote(server.name)} is called with the user's own login")
        if "timeout" in server.settings:
            seconds = server.settings["timeout"]
            lines.append(f"a call to server {quote(server.name)} is given up after {seconds} s")
    if surface.helper_tools:
        lines.append(f"helper: {printable(', '.join(sorted(surface.helper_tools)))}")
    text = "\n".join(lines) + "\n\n" + table(["tool", "exposure", "why", "where"], rows)
    return text + "\nEvery other tool was never granted.\n" + _closing(explanation)


def tools_text(explanation: Explanation, agent: str) -> str:
    lines = []
    if verdict := explanation.verdict:
        lines.append(printable(f"{verdict.word}: {verdict.reason}"))
        if verdict.arguments is not None:
            sent = json.dumps(verdict.arguments, ensure_ascii=False)
            lines.append(printable(f"  the tool would be sent {sent}"))
    has_unknown_host = _graph(explanation).peers_of[agent].surface.has_unknown_host
    for each in explanation.tools[agent]:
        if has_unknown_host and each.exposure is None and each.tool in (BASH, *HOST_TOOLS):
            lines.append(
                f"{quote(agent)} has no `host`, so it may have {quote(each.tool)} from its own"
            )
        else:
            lines += _answer(agent, each)
    return "".join(line + "\n" for line in lines) + _closing(explanation)


def _answer(agent: str, each: ToolStatus) -> Iterator[str]:
    verb = _VERBS.get(each.exposure, "has")
    how = f" ({exposure_text(each.exposure)})" if each.exposure else ""
    yield f"{quote(agent)} {verb} {quote(each.tool)}{how}: {each.reason}"
    if each.at:
        yield printable(f"  --> {each.at}: {(each.at.source or '').strip()[:140]}")
    if each.path:
        yield f"  path: {path_text((agent, *each.path))}"


def who_can_text(explanation: Explanation, tool: str) -> str:
    if not explanation.tools:
        qualifier = ", as far as amac knows" if explanation.result.advice else ""
        return f"nobody can reach {quote(tool)}{qualifier}\n" + _closing(explanation)
    rows = []
    for agent, statuses in explanation.tools.items():
        for each in statuses:
            exposure, terms = exposure_text(each.exposure), " and ".join(each.conditions)
            rows.append([agent, exposure, path_text(each.path), each.at or "", terms])
    head = ["agent", "exposure", "path", "where"]
    if any(row[-1] for row in rows):
        head.append("only if")
    summary = f"{count(len(explanation.tools), 'agent')} can reach {quote(tool)}\n"
    return table(head, [row[: len(head)] for row in rows]) + "\n" + summary + _closing(explanation)


def explanation_json(explanation: Explanation) -> Json:
    value = result_json(explanation.result, explanation.tools)
    for agent in value["agents"]:
        name = agent["name"]
        agent["tools"] = [_status_json(name, each) for each in explanation.tools[name]]
    value["exceptions"] = list(map(exception_json, explanation.exceptions))
    if verdict := explanation.verdict:
        value |= {"verdict": verdict.word, "reason": verdict.reason, "arguments": verdict.arguments}
    return value


def _status_json(agent: str, each: ToolStatus) -> Json:
    return {
        "tool": each.tool,
        "status": each.status,
        "exposure": each.exposure,
        "access": each.access,
        "reason": each.reason,
        "conditions": list(each.conditions),
        **place(each.at),
        "path": [agent, *each.path] if each.path else [],
    }


def mermaid(explanation: Explanation, agent: str) -> str:
    statuses = [each for each in explanation.tools[agent] if each.path or each.status == "denied"]
    role = _graph(explanation).peers_of[agent].role.name
    # The agent and its role may share a name, so those two have keys of their own.
    nodes: dict[tuple[int, str], str] = {}

    def node(depth: int, name: str) -> str:
        return nodes.setdefault((min(depth, 2), name), f"n{len(nodes)}")

    edges = {f"{node(0, agent)} --> {node(1, role)}": None}
    classes: dict[str, list[str]] = {}
    for each in statuses:
        steps = [node(depth, name) for depth, name in enumerate(each.path, 1)]
        edges |= dict.fromkeys(f"{a} --> {b}" for a, b in pairwise(steps))
        if not steps:
            edges[f"{node(1, role)} -. denied .-x {node(2, each.tool)}"] = None
        kind = each.exposure
        if not steps:
            kind = "denied"
        elif each.access != "agent":
            kind = "privileged"
        classes.setdefault(str(kind), []).append(node(2, each.tool))
    styles = {
        "direct": "stroke-width:3px",
        "privileged": "stroke:#c00,stroke-width:4px",
        "denied": "stroke-dasharray:4",
    }
    lines = [f'{key}["{_mermaid_text(name)}"]' for (_, name), key in nodes.items()] + list(edges)
    for kind in sorted(classes.keys() & styles.keys()):
        lines += [f"classDef {kind} {styles[kind]}", f"class {','.join(classes[kind])} {kind}"]
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)


def _mermaid_text(text: str) -> str:
    return "".join(char if char.isalnum() or char in "_-./ " else f"#{ord(char)};" for char in text)
