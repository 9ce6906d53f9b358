"""Pi's answers to what amac asks of a runtime.

What only `apply`, `audit` and `init` need is imported when they ask, so that `check` starts fast.
"""

import shlex
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from ...deploy.adoption import Adoption
from ...deploy.layout import Body
from ...deploy.targets import Target
from ...formats.text import shown
from ...model.catalog import Toolbox
from ...model.findings import Finding
from ...model.policy import Policy
from ...model.roles import Agent, Role
from ...model.surface import Files, Surface
from ...model.team import Team
from ...proof.subjects import Cause
from ..base import Audit, Live
from .emit import emit
from .facts import LAUNCHER, NATIVE_MCP, START_SCRIPT
from .judge import why_not_callable
from .native import native_servers
from .read_back import read_back
from .restrict import group_faults, reserved_names, restrict
from .with_adapter import PiWithAdapter


class Pi(PiWithAdapter):
    name = "pi"
    servers_file = NATIVE_MCP

    def runs_member(self, name: str, team: Team) -> bool:
        return name == team.leader

    def check_names(self, policy: Policy, toolbox: Toolbox) -> Iterator[Finding]:
        yield from reserved_names(toolbox)
        yield from group_faults(policy)

    def restrict(self, role: Role, member: bool, toolbox: Toolbox) -> tuple[Role, list[Finding]]:
        return restrict(role, member, toolbox)

    def emit(self, agent: Agent, toolbox: Toolbox) -> Files:
        return emit(agent, toolbox)

    def read_back(self, files: Files, toolbox: Toolbox) -> Surface:
        return read_back(files, toolbox)

    def policy_name(self, name: str, toolbox: Toolbox) -> str | None:
        return native_servers({}, toolbox).policy_names.get(name)

    def why_not_callable(self, tool: str, role: Role, surface: Surface) -> Cause | None:
        if tool not in surface.held:
            return None
        if tool in LAUNCHER.office_only:
            return Cause(
                reason="pi-oficinas registers it for offices only", help="remove or deny it"
            )
        return why_not_callable(tool, role, surface)

    def targets(self, body: Body, files: Files) -> Iterable[Target]:
        from .targets import targets

        return targets(body, files)

    def apply_advice(self, body: Body, changing: Collection[Path]) -> Iterable[str]:
        from .targets import apply_advice

        return apply_advice(body, changing)

    def read_live(self, body: Body, without: Collection[Path] = ()) -> Live:
        from .live import read_live

        return read_live(body, without)

    def audit(self, body: Body, live: Live) -> Audit:
        from .audit import audit

        return audit(body, live)

    def audit_team_file(self, path: Path, base: Path) -> Iterable[Finding]:
        from .audit_setup import team_file_findings

        return team_file_findings(path, base)

    def restart_hint(self, body: Body, deployed: bool) -> str:
        script = body.folder / START_SCRIPT
        if deployed or script.exists():
            return f"quit Pi, then run {shlex.quote(shown(script))}"
        return "restart Pi"

    def adopt(self, body: Body) -> Adoption | None:
        from .adopt import adopt

        if not (body.folder / ".pi").is_dir():
            return None
        return adopt(body, self.read_live(body), office=False)
