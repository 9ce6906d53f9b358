"""The runtimes by name, and the questions that are put to all of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..catalog.toolbox import build_toolbox
from ..deploy.layout import Body
from ..model import ids
from ..model.catalog import Catalog, Toolbox
from ..model.findings import Finding
from ..model.policy import Policy
from ..model.roles import Agent
from ..model.surface import Files
from ..model.team import Team
from ..model.words import quote
from ..policy.sets import with_policy_sets
from ..proof.assumptions import general_assumptions
from ..proof.prove import Proof
from .base import (
    ChecksAgents,
    Fallback,
    FallsBack,
    KeepsSessions,
    NamesTools,
    Runtime,
    Sessions,
    WroteOtherwise,
)
from .mcp.runtime import Gateway
from .oficina.runtime import Oficina
from .oficina.team_file import Equipo
from .pi.runtime import Pi
from .skills import approval_findings
from .team_file import TeamFile

if TYPE_CHECKING:
    from .oficina.lone_body import LoneBody

RUNTIMES: dict[str, Runtime] = {each.facts.name: each for each in (Pi(), Oficina(), Gateway())}
TEAM_FILE: TeamFile = Equipo()

_SETTINGS = ("host", "key_env", "helper", "body", "mode", "portable")


def _naming_tools() -> list[NamesTools]:
    return [each for each in RUNTIMES.values() if isinstance(each, NamesTools)]


def checked_toolbox(
    policy: Policy, catalogs: Iterable[Catalog], findings: list[Finding]
) -> Toolbox:
    """The merged catalogs. A name in them or in the policy that any runtime reserves is reported."""
    toolbox = with_policy_sets(build_toolbox(catalogs, findings), policy.sets, findings)
    for runtime in _naming_tools():
        findings += runtime.check_names(policy, toolbox)
    return toolbox


def policy_name(name: str, toolbox: Toolbox) -> str:
    """The policy's name for a tool, given that or any runtime's spelling of it."""
    for runtime in _naming_tools():
        name = runtime.policy_name(name, toolbox) or name
    return name


def has_team_members(runtimes: Iterable[str]) -> bool:
    """Whether agents with these runtimes must have come from a team file."""
    return any(name in RUNTIMES and RUNTIMES[name].facts.needs_a_team for name in runtimes)


def agent_findings(agents: Sequence[Agent], team: Team | None) -> Iterator[Finding]:
    """Findings for agents that their runtimes could not start as they are written."""
    for runtime in RUNTIMES.values():
        if isinstance(runtime, ChecksAgents):
            yield from runtime.check_agents(agents, team)
    for agent in agents:
        for key in _SETTINGS:
            if getattr(agent.written, key) and key not in RUNTIMES[agent.runtime].facts.settings:
                yield _foreign_setting(agent, key)


def _foreign_setting(agent: Agent, key: str) -> Finding:
    takers = [quote(name) for name, runtime in RUNTIMES.items() if key in runtime.facts.settings]
    message = f"has `{key}`, which is for runtime {' or '.join(takers)}"
    return Finding(
        rule=ids.POLICY, message=message, at=agent.setting_at(key), help="remove it"
    ).about(agent.name)


def restricted(agents: Sequence[Agent], toolbox: Toolbox, findings: list[Finding]) -> list[Agent]:
    """The agents with their roles as their runtimes can enforce them."""
    for role in dict.fromkeys(agent.role for agent in agents):
        findings += approval_findings(role, lambda name: policy_name(name, toolbox))
    result = []
    for written in agents:
        runtime = RUNTIMES[written.runtime]
        agent, refusals = runtime.restrict(written, toolbox)
        for refusal in refusals:
            findings.append(replace(refusal.about(agent.name), at=refusal.at or agent.at))
        result.append(agent)
    return result


def assumptions(proof: Proof, live: bool = False) -> list[str]:
    """What a proof takes for granted: each runtime's lines, then those that hold for all.

    `live` is for an audit, which has looked at what is deployed.
    """
    in_use = {peers.runtime for peers in proof.graph.subjects}
    lines: list[str] = []
    for runtime in RUNTIMES.values():
        if runtime.facts in in_use:
            lines += runtime.assumptions(proof.graph, live)
    return list(dict.fromkeys([*lines, *general_assumptions(proof.graph)]))


def as_released(files: Files, agent: Agent) -> Files:
    runtime = RUNTIMES[agent.runtime]
    return runtime.as_released(files, agent) if isinstance(runtime, WroteOtherwise) else files


def sessions_of(agent: Agent) -> Sessions | None:
    runtime = RUNTIMES[agent.runtime]
    return runtime.sessions() if isinstance(runtime, KeepsSessions) else None


def fallback_of(body: Body) -> Fallback | None:
    runtime = RUNTIMES[body.agent.runtime]
    return runtime.fall_back(body) if isinstance(runtime, FallsBack) else None


def read_folder(
    folder: Path,
    toolbox: Toolbox,
    tools: str | None,
    inventory: Path | None,
    host_tools: str | None,
) -> "LoneBody | None":
    """The agent that works in a folder, when no policy or team says who that is."""
    from .oficina.lone_body import read_lone_body

    return read_lone_body(folder, toolbox, tools, inventory, host_tools)
