"""The answers that are the same wherever Pi runs with the AMA adapter: by hand, or as an office."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from ...deploy.layout import Body
from ...model import ids
from ...model.catalog import Toolbox
from ...model.findings import Finding
from ...model.roles import Agent, Role
from ...model.surface import Surface, Tokens
from ...model.team import Team
from ...proof.graph import Graph
from ...proof.subjects import UnknownTool
from ..base import Runtime, Sessions
from .assumptions import assumptions
from .facts import ADAPTER, ALLOWLIST, FLAG, HELPER, HERRAMIENTAS, LAUNCHER, PI
from .judge import judge, unknown_tool
from .tokens import estimate, why_it_costs_more

_TITLES: Mapping[str, str] = {
    ids.AMA_INACTIVE: "The runtime will really start in AMA mode, with codemode.",
    ids.UNREACHABLE: "Every granted tool, and every tool that a skill or the launcher's gate needs, can be called.",
    ids.UNGRANTED_TOOL: "Every callable tool was granted, or added by the launcher.",
}


class PiWithAdapter(Runtime):
    main_file = ALLOWLIST
    helper_file = HELPER
    required_files = (ALLOWLIST, HERRAMIENTAS)
    # The adapter reads this one again at each prompt.
    reread_files = (HERRAMIENTAS,)
    settings = ("body", "helper", "mode")
    own_tools = frozenset([PI.codemode, ADAPTER.activator])
    messengers = dict.fromkeys(LAUNCHER.messengers, ADAPTER.catalog)
    all_direct = "in traditional mode"
    rule_titles = _TITLES

    def check_agents(self, agents: Sequence[Agent], team: Team | None) -> Iterator[Finding]:
        for agent in agents:
            if agent.runtime == self.name and agent.member and agent.body:
                message = "has its body from the team file"
                yield Finding(
                    rule=ids.POLICY,
                    message=message,
                    at=agent.setting_at("body"),
                    help="remove `body`",
                ).about(agent.name)

    def judge(self, role: Role, surface: Surface) -> Iterable[Finding]:
        return judge(role, surface)

    def unknown_tool(self, name: str) -> UnknownTool:
        return unknown_tool(name)

    def tokens(self, surface: Surface, toolbox: Toolbox) -> Tokens:
        return estimate(surface, toolbox)

    def why_it_costs_more(self, surface: Surface, toolbox: Toolbox) -> str | None:
        return why_it_costs_more(surface, toolbox)

    def assumptions(self, graph: Graph, live: bool) -> Iterable[str]:
        on_pi = [peers for peers in graph.subjects if isinstance(peers.runtime, PiWithAdapter)]
        return assumptions(on_pi, graph, live)

    def config_file(self, body: Body) -> Path:
        return body.folder / ".pi" / HERRAMIENTAS

    def fallback_removes(self, body: Body) -> Collection[Path]:
        return [body.folder / ".pi" / FLAG]

    def sessions(self) -> Sessions:
        from .sessions import PiSessions

        return PiSessions()
