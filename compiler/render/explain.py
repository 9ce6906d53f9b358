"""`explain` and `who-can`, as text, JSON or a Mermaid graph."""

from collections.abc import Iterator
from itertools import pairwise

from ..model.words import count, printable, quote
from ..operations.explain import Explanation
from ..proof.prove import Proof
from ..proof.standing import Standing
from ..runtimes.tokens import Tokens, estimate
from .as_json import Json, place, result_json
from .findings import notes_text, path_text, tally
from .table import table


def exposure_text(exposure: str | None) -> str:
    return (exposure or "no").replace("_", " ")


def tokens_text(tokens: Tokens) -> str:
    guessed = f", guessing the size of {count(tokens.unsized, 'tool')}" if tokens.unsized else ""
    figures = f"about {tokens.estimated:,} schema tokens a request, against {tokens.traditional:,} in traditional mode"
    return f"{figures} (an estimate{guessed})"


def _proof(explanation: Explanation) -> Proof:
    assert explanation.result.proof is not None
    return explanation.result.proof


def _closing(explanation: Explanation) -> str:
    result = explanation.result
    notes = [
        *result.notes,
        *(each.message for each in result.findings if each.rule == "rolled-back" and each.agent in explanation.tools),
    ]
    if not result.ok:
        notes.append(f"the proof fails, with {tally(result.findings)}; `amac compile` shows them")
    return notes_text(notes)


def overview_text(explanation: Explanation) -> str:
    graph = _proof(explanation).graph
    cells = {}
    for case in graph.subjects:
        surface, tokens = case.surface, estimate(case.surface, case.runtime, graph.toolbox)
        counts = map(len, (surface.on_demand, surface.activatable - surface.on_demand, graph.reach(case) - case.held))
        direct = f"{len(surface.capped)}/{case.role.cap}"
        cells[case] = [
            case.role.name,
            case.runtime,
            direct,
            *counts,
            f"{tokens.estimated:,}",
            f"{tokens.traditional:,}",
        ]
    head = ["agent", "role", "runtime", "direct/cap", "on demand", "activatable", "indirect", "tokens", "traditional"]
    text = table(head, [[name, *cells[case]] for name, case in graph.case_of.items()], numeric=head[3:])
    estimate_note = "tokens are an estimate of the server tools' schemas in each request"
    return text + "\n" + notes_text([estimate_note]) + _closing(explanation)


def agent_text(explanation: Explanation, agent: str) -> str:
    graph = _proof(explanation).graph
    case = graph.case_of[agent]
    role = case.role
    rows = [
        [each.tool, "denied" if each.status == "denied" else exposure_text(each.exposure), each.reason, each.at or ""]
        for each in explanation.tools[agent]
    ]
    lines = [
        f"{agent}: role {quote(role.name)}, runtime `{case.runtime}`, profile {quote(role.profile)}",
        f"{count(len(case.surface.capped), 'direct server tool')}, with a cap of {role.cap}",
        tokens_text(estimate(case.surface, case.runtime, graph.toolbox)),
        *([f"helper: {printable(', '.join(sorted(case.helped)))}"] if case.helped else []),
        *([f"skills: {', '.join(sorted(role.skills))}"] if role.skills else []),
    ]
    text = "\n".join(lines) + "\n\n" + table(["tool", "exposure", "why", "where"], rows)
    return text + "\nEvery other tool was never granted.\n" + _closing(explanation)


def tools_text(explanation: Explanation, agent: str) -> str:
    return "".join(line + "\n" for each in explanation.tools[agent] for line in _answer(agent, each)) + _closing(
        explanation
    )


def _answer(agent: str, each: Standing) -> Iterator[str]:
    verb = {None: "cannot reach", "indirect": "can reach", "dormant": "is allowed"}.get(each.exposure, "has")
    how = f" ({exposure_text(each.exposure)})" if each.exposure else ""
    yield f"{quote(agent)} {verb} {quote(each.tool)}{how}: {each.reason}"
    if each.at:
        yield printable(f"  --> {each.at}: {(each.at.source or '').strip()[:140]}")
    if each.path:
        yield f"  path: {path_text((agent, *each.path))}"


def who_can_text(explanation: Explanation, tool: str) -> str:
    rows = [
        [agent, exposure_text(each.exposure), path_text(each.path), each.at or ""]
        for agent, standings in explanation.tools.items()
        for each in standings
    ]
    summary = (
        f"{count(len(explanation.tools), 'agent')} can reach {quote(tool)}\n"
        if rows
        else f"nobody can reach {quote(tool)}\n"
    )
    return (
        (table(["agent", "exposure", "path", "where"], rows) + "\n" if rows else "") + summary + _closing(explanation)
    )


def explanation_json(explanation: Explanation) -> Json:
    value = result_json(explanation.result, explanation.tools)
    for agent in value["agents"]:
        agent["tools"] = [
            {
                "tool": each.tool,
                "status": each.status,
                "exposure": each.exposure,
                "access": each.access,
                "reason": each.reason,
                **place(each.at),
                "path": [agent["name"], *each.path] if each.path else [],
            }
            for each in explanation.tools[agent["name"]]
        ]
    return value


def mermaid(explanation: Explanation, agent: str) -> str:
    standings = [each for each in explanation.tools[agent] if each.path or each.status == "denied"]
    role = _proof(explanation).graph.case_of[agent].role.name
    # The agent and its role may share a name, so those two have keys of their own.
    nodes: dict[tuple[int, str], str] = {}

    def node(depth: int, name: str) -> str:
        return nodes.setdefault((min(depth, 2), name), f"n{len(nodes)}")

    edges = {f"{node(0, agent)} --> {node(1, role)}": None}
    classes: dict[str, list[str]] = {}
    for each in standings:
        steps = [node(depth, name) for depth, name in enumerate(each.path, 1)]
        edges |= dict.fromkeys(f"{a} --> {b}" for a, b in pairwise(steps))
        if not steps:
            edges[f"{node(1, role)} -. denied .-x {node(2, each.tool)}"] = None
        kind = "denied" if not steps else "privileged" if each.access != "agent" else each.exposure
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
