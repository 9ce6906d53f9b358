"""`explain` and `who-can`, as text, JSON or a Mermaid graph."""

import json
from collections.abc import Iterator
from itertools import pairwise
from textwrap import fill

from ..enforce.call import Act
from ..model import ids
from ..model.host_tools import BASH, HOST_TOOLS
from ..model.ids import Description
from ..model.policy import ExceptionSpec
from ..model.roles import DEFAULT_PROFILE
from ..model.words import count, printable, quote
from ..operations.acts import Ruling
from ..operations.reviewing.explain import Explanation
from ..policy.keys import role_lines
from ..proof.graph import Graph
from ..proof.status import ToolStatus
from ..proof.subjects import Peers
from .as_json import Json, exception_json, place, result_json
from .findings import notes_text, path_text, tally
from .statements import statements_json, statements_text
from .table import table

_FIGURES = ("direct/cap", "on demand", "activatable", "indirect", "tokens", "all direct")
_COLUMNS = ("role", "runtime", "host", "host's tools", *_FIGURES)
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
    """A table of everyone. It has a column only if some agent has something to show in it."""
    graph = _graph(explanation)
    cells = {peers: _overview_cells(peers, graph) for peers in set(graph.named.values())}
    head = [name for name in _COLUMNS if any(name in each for each in cells.values())]
    rows = [
        [name, *(cells[peers].get(column, "-") for column in head)]
        for name, peers in graph.named.items()
    ]
    text = table(["agent", *head], rows, numeric=_FIGURES)
    if "tokens" not in head:
        return text + _closing(explanation)
    estimate_note = "tokens are an estimate of the server tools' schemas in each request"
    versions = set()
    for peers in graph.subjects:
        versions.update(list(peers.runtime.tokens(peers.surface, graph.toolbox).by_version)[:1])
    if versions:
        estimate_note += (
            f", on {' and '.join(sorted(versions))}; `amac explain AGENT` has other versions"
        )
    return text + "\n" + notes_text([estimate_note]) + _closing(explanation)


def _overview_cells(peers: Peers, graph: Graph) -> dict[str, object]:
    surface = peers.surface
    cells: dict[str, object] = {"role": peers.role.name}
    if surface.hosts:
        kinds = [kind.removeprefix("host/") for kind in HOST_TOOLS if kind in surface.held]
        cells |= {"host": ", ".join(surface.hosts), "host's tools": ", ".join(kinds) or "none"}
    else:
        cells["runtime"] = peers.runtime.name
    if _has_figures(peers):
        on_demand = surface.names("on_demand")
        tokens = peers.runtime.tokens(surface, graph.toolbox)
        cells |= {
            "direct/cap": f"{len(surface.capped)}/{'-' if peers.is_uncapped else peers.role.cap}",
            "on demand": len(on_demand),
            "tokens": f"{tokens.estimated:,}",
            "all direct": f"{tokens.all_direct:,}",
        }
        if not surface.hosts:
            cells["activatable"] = len(surface.names("activatable") - on_demand)
            cells["indirect"] = len(graph.reach(peers) - surface.held)
    return cells


def _has_figures(peers: Peers) -> bool:
    """Caps and tokens are about servers' tools, which an agent on a host need not have."""
    return peers.parent is None and bool(peers.surface.served or not peers.surface.hosts)


def agent_text(explanation: Explanation, agent: str) -> str:
    graph = _graph(explanation)
    peers = graph.named[agent]
    rows = []
    for each in explanation.tools[agent]:
        exposure = "denied" if each.status == "denied" else exposure_text(each.exposure)
        rows.append([each.tool, exposure, each.reason, each.at or ""])
    parts = [
        "".join(f"{line}\n" for line in _heading(agent, peers, graph)),
        statements_text(peers, graph),
        table(["tool", "exposure", "why", "where"], rows),
        "Every other tool was never granted.\n",
    ]
    return "\n".join(filter(None, parts)) + _closing(explanation)


def _heading(agent: str, peers: Peers, graph: Graph) -> Iterator[str]:
    role, surface = peers.role, peers.surface
    about = [f"role {quote(role.name)}"]
    if peers.parent:
        about.append(f"within role {quote(peers.parent.role.name)}")
    if surface.hosts:
        about.append(f"on {' and '.join(surface.hosts)}")
    else:
        about.append(f"runtime `{peers.runtime.name}`")
    if surface.profile or role.profile != DEFAULT_PROFILE:
        about.append(f"profile {quote(role.profile)}")
    yield f"{agent}: {', '.join(about)}"
    if _has_figures(peers):
        yield from (_cap_text(peers), _tokens_text(peers, graph))
    yield from role_lines(role, graph.toolbox)
    for server in surface.servers:
        if "auth" in server.settings:
            yield f"server {quote(server.name)} is called with the user's own login"
        if "timeout" in server.settings:
            seconds = server.settings["timeout"]
            yield f"a call to server {quote(server.name)} is given up after {seconds} s"
    if surface.helper_tools:
        yield f"helper: {printable(', '.join(sorted(surface.helper_tools)))}"
    for name, its_role, _ in peers.subagents:
        yield f"helper {quote(f'{agent}/{name}')} has role {quote(its_role.name)}"


def ruling_text(explanation: Explanation, agent: str) -> str:
    ruling = explanation.rulings[agent]
    text = printable(f"{ruling.word}: {ruling.reason}") + "\n"
    if ruling.at:
        text += printable(f"  --> {ruling.at}: {ruling.statement}") + "\n"
    return text + _closing(explanation)


def who_can_do_text(explanation: Explanation, act: Act) -> str:
    what = f"{act.does} {quote(act.target)}"
    if not explanation.rulings:
        return _nobody(what, explanation)
    rows = [
        [name, each.word, each.reason, each.at or ""] for name, each in explanation.rulings.items()
    ]
    summary = f"{count(len(rows), 'agent')} can {what}\n"
    return (
        table(["agent", "verdict", "why", "where"], rows) + "\n" + summary + _closing(explanation)
    )


def _nobody(what: str, explanation: Explanation) -> str:
    qualifier = ", as far as amac knows" if explanation.result.advice else ""
    return f"nobody can {what}{qualifier}\n" + _closing(explanation)


def tools_text(explanation: Explanation, agent: str) -> str:
    lines = []
    if verdict := explanation.verdict:
        lines.append(printable(f"{verdict.word}: {verdict.reason}"))
        if verdict.arguments is not None:
            sent = json.dumps(verdict.arguments, ensure_ascii=False)
            lines.append(printable(f"  the tool would be sent {sent}"))
    has_unknown_host = _graph(explanation).named[agent].surface.has_unknown_host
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
        return _nobody(f"reach {quote(tool)}", explanation)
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
    graph = _graph(explanation)
    for name in explanation.tools:
        if name not in graph.peers_of:
            value["agents"].append({"name": name, "role": graph.named[name].role.name})
    for agent in value["agents"]:
        name = agent["name"]
        agent |= statements_json(graph.named[name], graph)
        if ruling := explanation.rulings.get(name):
            agent |= _ruling_json(ruling)
        agent["tools"] = [_status_json(name, each) for each in explanation.tools[name]]
    value["exceptions"] = list(map(exception_json, explanation.exceptions))
    if verdict := explanation.verdict:
        value |= {"verdict": verdict.word, "reason": verdict.reason, "arguments": verdict.arguments}
    elif len(explanation.rulings) == 1:
        [ruling] = explanation.rulings.values()
        value |= _ruling_json(ruling)
    return value


def _ruling_json(ruling: Ruling) -> Json:
    decided = {
        "verdict": ruling.word,
        "reason": ruling.reason,
        "statement": ruling.statement or None,
    }
    return decided | place(ruling.at)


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
    role = _graph(explanation).named[agent].role.name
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
