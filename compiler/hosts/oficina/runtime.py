"""Runtime `oficina`: Pi with the AMA adapter, started by the pi-oficinas launcher from a card.

What only `apply` and `audit` need is imported when they ask, so that `check` starts fast.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...deploy.layout import Body
from ...model.catalog import Toolbox
from ...model.findings import Finding
from ...model.roles import Agent
from ...model.surface import Files, Surface
from ...model.team import Team
from ..base import Fallback, Installation, Live
from ..pi.facts import LAUNCHER
from ..pi.judge import judged
from ..pi.read_extension import with_guard
from ..pi.restrict import own_tool_limits, with_mode
from ..pi.team import OFFICE_RUNTIME
from ..pi.with_adapter import ADAPTER_FACTS, WithAdapter
from .emit import emit
from .read_back import read_back
from .restrict import member_faults, refusals


def _why_added(tool: str) -> str:
    whom = "every office"
    if tool in LAUNCHER.added_with_shell:
        whom += f" that has `{LAUNCHER.shell}`"
    return f"the launcher gives `{tool}` to {whom}; no role can take it away"


class Oficina(WithAdapter):
    facts = replace(
        ADAPTER_FACTS,
        name=OFFICE_RUNTIME,
        needs_a_team=True,
        additions={
            tool: _why_added(tool) for tool in (*LAUNCHER.always_added, *LAUNCHER.added_with_shell)
        },
        added_with=dict.fromkeys(LAUNCHER.added_with_shell, LAUNCHER.shell),
    )

    def restrict(self, agent: Agent, toolbox: Toolbox) -> tuple[Agent, list[Finding]]:
        return with_mode(agent), [*refusals(agent.role, toolbox), *own_tool_limits(agent, toolbox)]

    def write(self, agent: Agent, toolbox: Toolbox) -> Files:
        return emit(agent, toolbox)

    def read(self, files: Files, agent: Agent, toolbox: Toolbox) -> Surface:
        return judged(with_guard(read_back(files, toolbox), files, agent, toolbox), agent)

    def install(self, body: Body, files: Files, take_over: bool) -> Installation:
        from ..pi.extension_audit import missing_sandbox
        from .audit import setup_findings
        from .targets import targets

        return Installation(
            targets=targets(body, files),
            warnings=missing_sandbox(body, files),
            lacking=setup_findings(body),
        )

    def read_body(self, body: Body, artifact: Files) -> Live:
        from .audit import body_findings
        from .live import read_live

        live = read_live(body)
        return live._replace(findings=body_findings(body, live))

    def restart_hint(self, body: Body, deployed: bool) -> str:
        # `recargar` keeps the process, and so its `--tools`. A resumed session fails the gate
        # once a tool has gone.
        return f"oficina relanzar {body.agent.name} --sin-reanudar"

    def fall_back(self, body: Body) -> Fallback:
        from ..pi.fallback import fall_back
        from .live import read_live
        from .targets import prompt_block

        return fall_back(body, read_live, prompt_block)

    def check_agents(self, agents: Sequence[Agent], team: Team | None) -> Iterator[Finding]:
        return member_faults(agents, team)
