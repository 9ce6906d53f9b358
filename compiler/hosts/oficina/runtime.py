"""An office's answers to what amac asks of a runtime.

What only `apply`, `audit` and `init` need is imported when they ask, so that `check` starts fast.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from ...deploy.adoption import Adoption
from ...deploy.layout import Body
from ...deploy.targets import Target
from ...model.catalog import Toolbox
from ...model.findings import Finding
from ...model.roles import Agent, Role
from ...model.surface import Files, Surface
from ...model.team import Team
from ...proof.subjects import Cause
from ..base import Audit, Live
from ..pi.facts import LAUNCHER
from ..pi.judge import why_not_callable
from ..pi.with_adapter import PiWithAdapter
from .emit import emit
from .read_back import read_back
from .restrict import office_fault, refusals, team_faults


class Oficina(PiWithAdapter):
    name = "oficina"
    needs_a_team = True

    def runs_member(self, name: str, team: Team) -> bool:
        return name != team.leader

    def check_agents(self, agents: Sequence[Agent], team: Team | None) -> Iterator[Finding]:
        yield from super().check_agents(agents, team)
        if team:
            yield from team_faults(team)
        offices = set(team.offices if team else ())
        for agent in agents:
            if fault := office_fault(agent, agent.name in offices, agent.runtime == self.name):
                yield fault.about(agent.name)

    def restrict(self, role: Role, member: bool, toolbox: Toolbox) -> tuple[Role, list[Finding]]:
        return role, refusals(role, toolbox)

    def emit(self, agent: Agent, toolbox: Toolbox) -> Files:
        return emit(agent, toolbox)

    def read_back(self, files: Files, toolbox: Toolbox) -> Surface:
        return read_back(files, toolbox)

    def why_not_callable(self, tool: str, role: Role, surface: Surface) -> Cause | None:
        if tool in LAUNCHER.added_with_shell and tool not in surface.added:
            reason = f"the launcher removes it from an office without `{LAUNCHER.shell}`"
            return Cause(reason=reason, help=f"allow `{LAUNCHER.shell}` too, or remove the grant")
        if tool not in surface.held:
            return None
        if tool in LAUNCHER.leader_only:
            reason = "pi-oficinas registers it for the leader only"
            return Cause(reason=reason, help="remove or deny it")
        return why_not_callable(tool, role, surface)

    def why_added(self, tool: str) -> str:
        whom = "every office"
        if tool in LAUNCHER.added_with_shell:
            whom += f" that has `{LAUNCHER.shell}`"
        return f"the launcher gives `{tool}` to {whom}; no role can take it away"

    def added_with(self, tool: str) -> str | None:
        if tool in LAUNCHER.added_with_shell:
            return LAUNCHER.shell
        return None

    def targets(self, body: Body, files: Files) -> Iterable[Target]:
        from .targets import targets

        return targets(body, files)

    def read_live(self, body: Body, without: Collection[Path] = ()) -> Live:
        from .live import read_live

        return read_live(body, without)

    def audit(self, body: Body, live: Live) -> Audit:
        from .audit import audit

        return audit(body, live)

    def restart_hint(self, body: Body, deployed: bool) -> str:
        # `recargar` keeps the process, and so its `--tools`. A resumed session fails the gate
        # once a tool has gone.
        return f"oficina relanzar {body.agent.name} --sin-reanudar"

    def adopt(self, body: Body) -> Adoption | None:
        from ..pi.adopt import adopt
        from .places import office_cards

        if not ((body.folder / ".pi").is_dir() or office_cards(body).master.is_file()):
            return None
        return adopt(body, self.read_live(body), office=True)
