"""The answers that are the same wherever Pi runs with the AMA adapter: by hand, or as an office."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ...deploy.layout import Body
from ...enforce.guard_file import GUARD
from ...model import ids
from ...model.roles import Agent
from ...model.runtime import RuntimeFacts
from ...model.surface import Files
from ...proof.graph import Graph
from ..base import Sessions
from .assumptions import assumptions
from .facts import ADAPTER, ALLOWLIST, HELPER, HERRAMIENTAS, LAUNCHER, MACHINE, PI
from .team import LEADER_RUNTIME, OFFICE_RUNTIME
from .tokens import estimate

ADAPTER_FACTS = RuntimeFacts(
    name=LEADER_RUNTIME,
    tokens=estimate,
    main_file=ALLOWLIST,
    helper_file=HELPER,
    required_files=(ALLOWLIST, HERRAMIENTAS),
    # These are read again at each prompt or call.
    reread_files=(HERRAMIENTAS, GUARD, MACHINE),
    shell_has_keys=True,
    settings=("body", "helper", "mode"),
    own_tools=frozenset([PI.codemode, ADAPTER.activator]),
    messengers=dict.fromkeys(LAUNCHER.messengers, ADAPTER.catalog),
    unknown_tools={
        ADAPTER.leader_client_exception: "host",
        f"{ADAPTER.leader_client_prefix}*": "leader",
        f"{ADAPTER.prefix}*": "server",
        f"{PI.mcp_prefix}*": "server",
        "*": "host",
    },
    rule_titles={
        ids.AMA_INACTIVE: "The runtime will really start in AMA mode, with codemode.",
        ids.UNREACHABLE: "Every granted tool, and every tool that a skill or the launcher's gate needs, can be called.",
        ids.UNGRANTED_TOOL: "Every callable tool was granted, or added by the launcher.",
    },
    glossary={
        "Pi": "The program in which these agents run.",
        "allowlist": "The names of the only tools that Pi gives an agent.",
        "launcher": "The pi-oficinas script that starts each agent but the leader. It adds some tools.",
        "office": "An agent of a pi-oficinas team, other than its leader.",
        "gate": "The launcher's test of an agent that it has just started.",
        "card": "The file that describes an agent or a helper to the launcher.",
        "AMA mode": "A few server tools are direct, and the rest are on demand.",
        "traditional mode": "Every server tool that the agent has is direct.",
        "lean mode": "As AMA mode, with a small tool of amac's in place of codemode.",
        "codemode": "Pi's tool for calling on-demand tools from a script.",
        "activator": "The tool with which an agent switches on a group of tools.",
    },
)


class WithAdapter:
    def assumptions(self, graph: Graph, live: bool) -> Iterable[str]:
        names = (LEADER_RUNTIME, OFFICE_RUNTIME)
        return assumptions(
            [each for each in graph.subjects if each.runtime.name in names], graph, live
        )

    def as_released(self, files: Files, agent: Agent) -> Files:
        from .earlier import as_released

        return as_released(files, agent)

    def config_files(self, body: Body) -> Sequence[Path]:
        return [body.folder / ".pi" / HERRAMIENTAS]

    def sessions(self) -> Sessions:
        from .sessions import PiSessions

        return PiSessions()
