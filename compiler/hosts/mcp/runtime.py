"""The gateway's answers to what amac asks of a runtime.

Parts that need a library of their own are imported when they are asked for.
"""

import json
import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...deploy.layout import Body, Layout
from ...deploy.targets import SkillsFolder, Target
from ...formats.text import shown
from ...model import ids
from ...model.catalog import Toolbox
from ...model.findings import Finding
from ...model.policy import Policy
from ...model.roles import Agent, Role
from ...model.surface import Files, Surface, Tokens, Verdict
from ...model.team import Team
from ...proof.graph import Graph
from ..base import Audit, Live, Runtime, Sessions
from ..skills import how_to_call
from ..tokens import declaration, declared_tokens, tokens_in
from .facts import ENTRY_NAME, GATEWAY, OWN_TOOLS, hosts
from .host_assumptions import assumptions
from .host_restrict import host_faults, restrict_to_hosts
from .restrict import reserved_names, restrict

if TYPE_CHECKING:
    from ...deploy.records import Share

_TITLES: Mapping[str, str] = {
    ids.AMA_INACTIVE: "The gateway will really start.",
    ids.UNREACHABLE: "Every granted tool, and every tool that a skill needs, can be called.",
    ids.UNGRANTED_TOOL: "Every callable tool was granted.",
}


def _call_line(tool: str) -> str:
    """The same for every agent, since several hosts may read one folder of skills."""
    arguments = f'{{"name": {json.dumps(tool)}, "arguments": {{...}}}}'
    return (
        f"if server `{ENTRY_NAME}` lists it, perhaps with a prefix such as `mcp__{ENTRY_NAME}__`, call that. "
        f"If not, call that server's `call_tool` with `{arguments}`."
    )


def _with_call_lines(target: Target) -> Target:
    if isinstance(target, SkillsFolder):
        return target._replace(how_to_call=partial(how_to_call, line=_call_line))
    return target


class Gateway(Runtime):
    name = "mcp"
    main_file = GATEWAY
    servers_file = GATEWAY
    required_files = (GATEWAY,)
    settings = ("body", "host", "key_env", "portable")
    keeps_terms = True
    rule_titles = _TITLES

    def check_names(self, policy: Policy, toolbox: Toolbox) -> Iterable[Finding]:
        return reserved_names(toolbox)

    def check_agents(self, agents: Sequence[Agent], team: Team | None) -> Iterable[Finding]:
        return host_faults([agent for agent in agents if agent.runtime == self.name])

    def restrict(self, role: Role, member: bool, toolbox: Toolbox) -> tuple[Role, list[Finding]]:
        return restrict(role, toolbox)

    def restrict_agent(self, agent: Agent) -> tuple[Agent, list[Finding]]:
        return restrict_to_hosts(agent)

    def emit(self, agent: Agent, toolbox: Toolbox) -> Files:
        from .emit import emit
        from .host_emit import emit_hosts

        return {**emit(agent, toolbox), **emit_hosts(agent)}

    def read_back(self, files: Files, toolbox: Toolbox) -> Surface:
        from .read_back import read_back

        return read_back(files, toolbox)

    def with_surroundings(self, surface: Surface, agent: Agent, files: Files) -> Surface:
        from .host_surface import with_host_tools

        return with_host_tools(surface, agent, files)

    def verdict(
        self, surface: Surface, tool: str, arguments: Mapping[str, Any], root: Path
    ) -> Verdict:
        from ...enforce.verdict import verdict

        return verdict(surface, tool, arguments, root)

    def how_to_drop(self, tool: str) -> str:
        return "its artifact is not what the policy compiles to: run `amac compile --force`"

    def why_added(self, tool: str) -> str:
        return f"its host gives it `{tool}` until its role has that under `deny` or `ask`, and is compiled and applied"

    def policy_name(self, name: str, toolbox: Toolbox) -> str | None:
        """As Claude Code and Codex spell a tool of the gateway."""
        bare = name.removeprefix(f"mcp__{ENTRY_NAME}__")
        return bare if bare != name else None

    def tokens(self, surface: Surface, toolbox: Toolbox) -> Tokens:
        own = sum(tokens_in(len(declaration(tool))) for tool in OWN_TOOLS)
        return declared_tokens(surface, toolbox, extra=own)

    def assumptions(self, graph: Graph, live: bool) -> Iterator[str]:
        subjects = []
        for peers, its_subjects in graph.subjects.items():
            if peers.runtime is self:
                subjects += its_subjects
        return assumptions(subjects, live)

    def config_file(self, body: Body) -> Path | None:
        return next(iter(self.config_files(body)), None)

    def config_files(self, body: Body) -> list[Path]:
        return [body.folder / hosts()[name].config for name in body.agent.hosts]

    def targets(self, body: Body, files: Files) -> Iterable[Target]:
        from .entry import targets

        return map(_with_call_lines, targets(body, files))

    def targets_taking_over(self, body: Body, files: Files) -> Iterable[Target]:
        from .entry import targets
        from .take_over import replaced_entries

        return map(_with_call_lines, targets(body, files, replaced_entries(body, files)))

    def shares_from_git(self, body: Body) -> Mapping[Path, "Share"]:
        from .other_hosts import shares_from_git

        return shares_from_git(body)

    def ways_round(self, body: Body, files: Files, take_over: bool) -> Iterable[Finding]:
        from .take_over import ways_round

        return ways_round(body, files, take_over)

    def apply_advice(self, body: Body, changing: Collection[Path]) -> Iterator[str]:
        from .take_over import advice

        return advice(body, changing)

    def stores_folder(self, agent: Agent, layout: Layout) -> Path:
        return layout.artifacts.parent

    def read_live(self, body: Body, without: Collection[Path] = ()) -> None:
        """The gateway reads the checked-in artifact itself."""

    def audit(self, body: Body, live: Live) -> Audit:
        from .audit import audit

        return audit(body, live)

    def restart_hint(self, body: Body, deployed: bool) -> str:
        names = ", ".join(body.agent.hosts) or "its host"
        return f"restart {names} in {shlex.quote(shown(body.folder))}"

    def sessions(self) -> Sessions:
        from .sessions import GatewayLog

        return GatewayLog()
