"""`--format json`. Absent values are null, and fields are only ever added."""

import json
from collections.abc import Collection
from functools import cache
from typing import Any

from ..model.findings import Finding, Location
from ..model.host_tools import HOST_TOOLS
from ..model.policy import ExceptionSpec
from ..model.surface import Tokens
from ..operations.result import Result
from ..proof.accepted import excuses_in_use, let_through, trusted_by, trusted_commands
from ..proof.boundaries.held import held_for
from ..proof.graph import Graph
from ..proof.status import conditions
from ..proof.subjects import Peers

FORMAT_VERSION = 1
Json = dict[str, Any]


def dumps(value: Json) -> str:
    return json.dumps({"format_version": FORMAT_VERSION} | value, indent=2) + "\n"


def place(at: Location | None) -> Json:
    return {"file": at and at.file, "line": at and at.line, "column": at and at.column}


def finding_json(finding: Finding) -> Json:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "agent": finding.agent,
        "tool": finding.tool,
        **place(finding.at),
        "path": list(finding.path),
        "help": finding.help,
        "notes": list(finding.notes),
        "witness": finding.witness and finding.witness.as_data(),
    }


def exception_json(exception: ExceptionSpec) -> Json:
    return {
        "agent": exception.agent.text,
        "allow": [selector.text for selector in exception.allow],
        "rule": exception.rule.text if exception.rule else None,
        "until": exception.until.isoformat(),
        "why": exception.why,
        **place(exception.at),
    }


def tokens_json(tokens: Tokens | None) -> Json | None:
    if tokens is None:
        return None
    return {
        "estimated": tokens.estimated,
        "traditional": tokens.all_direct,
        "unsized_tools": tokens.unsized,
        "by_version": dict(tokens.by_version),
    }


def result_json(result: Result, only: Collection[str] | None = None) -> Json:
    if only is None and result.only:
        only = result.only
    agents, excused = [], []
    if result.proof:
        excused = excuses_in_use(result.proof, only or ())
        graph = result.proof.graph
        shared = cache(lambda peers: _peers_json(peers, graph))
        for name, peers in graph.peers_of.items():
            if only is None or name in only:
                agents.append({"name": name, **shared(peers), "state": result.states.get(name)})
    return {
        "ok": result.ok,
        "agents": agents,
        "findings": [finding_json(finding) for finding in result.findings],
        "excused": list(map(exception_json, excused)),
        "assumptions": list(result.assumptions),
        "notes": list(result.notes),
        "advice": list(result.advice),
    }


def _peers_json(peers: Peers, graph: Graph) -> Json:
    surface = peers.surface
    return {
        "role": peers.role.name if peers.has_policy else None,
        "runtime": peers.runtime.name,
        "profile": surface.profile or peers.role.profile,
        "mode": surface.reported_mode,
        "cap": peers.role.cap,
        "listing_tokens": surface.listing_tokens,
        "direct": sorted(surface.direct),
        "on_demand": sorted(surface.names("on_demand")),
        "activatable": sorted(surface.names("activatable")),
        "hidden": sorted(surface.hidden),
        "indirect": sorted(graph.reach(peers) - surface.held),
        "host_tools": sorted(surface.held.intersection(HOST_TOOLS)),
        "trusted": sorted(trusted_by(peers, graph)),
        "trusted_commands": sorted(trusted_commands(peers, graph)),
        "lets_through": sorted(let_through(peers, graph)),
        "held": _held_json(peers, graph),
        "helpers": {
            each.name: _helper_json(each, graph) for each in graph.helpers[peers] if each.name
        },
        "conditions": _conditions_json(peers),
        "tokens": tokens_json(peers.runtime.tokens(surface, graph.toolbox)),
    }


def _helper_json(helper: Peers, graph: Graph) -> Json:
    tools = sorted(helper.surface.callable_tools)
    return {"role": helper.role.name, "tools": tools, "held": _held_json(helper, graph)}


def _held_json(peers: Peers, graph: Graph) -> list[Json]:
    return [
        {"statement": each.statement, "host": each.host, "how": each.how}
        for each in held_for(peers, graph)
    ]


def _conditions_json(peers: Peers) -> dict[str, list[str]]:
    accesses = peers.surface.accesses
    limited = {access.tool for access in accesses if access.terms.words}
    return {tool: sorted(conditions(peers, tool)) for tool in sorted(limited)}
