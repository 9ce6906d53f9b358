"""Runtime `mcp`: amac's gateway, started by any MCP host.

Parts that need a library of their own are imported when they are asked for.
"""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from ...deploy.layout import Body
from ...deploy.targets import SkillsFolder, Target
from ...formats.text import shown
from ...model import ids
from ...model.catalog import Toolbox
from ...model.findings import Finding, Location
from ...model.host_tools import HOST_TOOLS
from ...model.policy import Policy
from ...model.roles import Agent
from ...model.runtime import RuntimeFacts
from ...model.surface import Files, Surface, Tokens
from ...model.team import Team
from ...proof.graph import Graph
from ..base import Installation, Live, Sessions
from ..read_back import with_skill_needs
from ..skills import how_to_call
from ..tokens import declaration, declared_tokens, tokens_in
from .coding_hosts import hosts_of
from .facts import GATEWAY, OWN_TOOLS
from .fit import fit_of
from .host_assumptions import assumptions
from .host_refusals import restrict_to_hosts
from .host_restrict import host_faults
from .names import call_line, policy_name
from .restrict import reserved_names, restrict


def _with_call_lines(target: Target, toolbox: Toolbox) -> Target:
    if isinstance(target, SkillsFolder):
        line = partial(call_line, toolbox=toolbox)
        return target._replace(how_to_call=partial(how_to_call, line=line))
    return target


def _tokens(surface: Surface, toolbox: Toolbox) -> Tokens:
    """Each gateway that has tools on demand adds its own two, unless the host defers tools itself."""
    on_demand = [each.calls for each in surface.accesses if each.exposure == "on_demand"]
    gateways = len({calls[0] for calls in on_demand if calls}) if surface.hosts else 1
    if surface.hosts and all(fit_of(name).defers for name in surface.hosts):
        gateways = 0
    own = sum(tokens_in(len(declaration(tool))) for tool in OWN_TOOLS)
    return declared_tokens(surface, toolbox, extra=own * gateways)


def _why_added(tool: str) -> str:
    until = "until its role has that under `deny` or `ask`, and is compiled and applied"
    return f"its host gives it `{tool}` {until}"


# Agents with one role get one result, and so are still proved together.
_restricted_role = lru_cache(maxsize=1024)(restrict)


class Gateway:
    facts = RuntimeFacts(
        name="mcp",
        tokens=_tokens,
        main_file=GATEWAY,
        servers_file=GATEWAY,
        required_files=(GATEWAY,),
        reads_artifact=True,
        settings=("body", "host", "key_env", "portable"),
        additions={tool: _why_added(tool) for tool in HOST_TOOLS},
        drop_advice="its artifact is not what the policy compiles to: run `amac compile --force`",
        rule_titles={
            ids.AMA_INACTIVE: "The gateway will really start.",
            ids.UNREACHABLE: "Every granted tool, and every tool that a skill needs, can be called.",
            ids.UNGRANTED_TOOL: "Every callable tool was granted.",
        },
    )

    def restrict(self, agent: Agent, toolbox: Toolbox) -> tuple[Agent, list[Finding]]:
        role, by_gateway = _restricted_role(agent.role, toolbox)
        if role is not agent.role:
            agent = replace(agent, role=role)
        agent, by_hosts = restrict_to_hosts(agent, toolbox)
        return agent, [*by_gateway, *by_hosts]

    def write(self, agent: Agent, toolbox: Toolbox) -> Files:
        from .emit import emit
        from .host_emit import emit_hosts

        return {**emit(agent, toolbox), **emit_hosts(agent, toolbox)}

    def as_released(self, files: Files, agent: Agent) -> Files:
        from .released import as_released

        return as_released(files, agent)

    def read(self, files: Files, agent: Agent, toolbox: Toolbox) -> Surface:
        from .host_surface import with_host_tools
        from .read_back import read_back

        return with_host_tools(read_back(files, toolbox), agent, files, toolbox)

    def assumptions(self, graph: Graph, live: bool) -> Iterator[str]:
        subjects = []
        for peers, its_subjects in graph.subjects.items():
            if peers.runtime is self.facts:
                subjects += its_subjects
        return assumptions(subjects, graph.toolbox, live)

    def config_files(self, body: Body) -> list[Path]:
        return [body.folder / fit_of(name).file for name, _ in hosts_of(body.agent)]

    def install(self, body: Body, files: Files, take_over: bool) -> Installation:
        from .take_over import advice, ways_round

        return Installation(
            targets=_targets(body, files),
            warnings=ways_round(body, files, take_over),
            advice=partial(advice, body),
        )

    def read_body(self, body: Body, artifact: Files) -> Live:
        from .audit import audit

        live = Live(
            surface=with_skill_needs(self.read(artifact, body.agent, body.toolbox), artifact),
            files=artifact,
            folder=body.artifact,
            places={file: Location(shown(body.artifact / file)) for file in artifact},
        )
        return audit(body, live)

    def restart_hint(self, body: Body, deployed: bool) -> str:
        names = ", ".join(body.agent.hosts) or "its host"
        return f"restart {names} in {shlex.quote(shown(body.folder))}"

    def check_names(self, policy: Policy, toolbox: Toolbox) -> Iterable[Finding]:
        return reserved_names(toolbox)

    def check_agents(self, agents: Sequence[Agent], team: Team | None) -> Iterable[Finding]:
        return host_faults([agent for agent in agents if agent.runtime == self.facts.name])

    def policy_name(self, name: str, toolbox: Toolbox) -> str | None:
        return policy_name(name, toolbox)

    def sessions(self) -> Sessions:
        from .sessions import GatewayLog

        return GatewayLog()


def _targets(body: Body, files: Files) -> Iterator[Target]:
    from .entry import targets

    for target in targets(body, files):
        yield _with_call_lines(target, body.toolbox)
