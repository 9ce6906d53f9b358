"""`amac audit`: the proof on what is deployed, and what else would stop or mislead it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from ..deploy import audit_cards, audit_env, audit_hosts, audit_setup
from ..deploy.layout import Layout, layout_of
from ..deploy.ledger import Ledger
from ..deploy.live import Live, read_agent
from ..deploy.plan import Planner, missing_body
from ..deploy.stores import store_findings, store_of
from ..load.built_in import fixed
from ..load.policy import built_in_policy
from ..load.text import shown
from ..model.findings import BadInput, CannotRun, Finding, Location
from ..model.roles import Agent, Role
from ..model.surface import HELPER, NATIVE_MCP, Surface
from ..model.words import quote
from ..proof.assumptions import assumptions
from ..proof.case import Stance, Subject
from ..proof.prove import prove
from ..runtimes.pi.native import entries
from .build import Build
from .project import AnyPath, open_project
from .result import Result


def audit(
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
    *,
    base: AnyPath | None = None,
    strict: bool = False,
) -> Result:
    """Proves each body as it stands: against the policy if there is one, else against access classes and caps."""
    project = open_project(team, policy, out)
    layout = layout_of(project.team, project.paths.root, base)
    layout.require_base()
    run = _TeamAudit(Build(project), layout)
    subjects = [subject for agent in project.agents.values() if (subject := run.examine(agent))]
    if not subjects and not run.findings:
        raise CannotRun("no agent has a body to audit", "give agents a `body` in the policy")
    proof = prove(project.toolbox, project.rules, subjects)
    findings = [*proof.findings, *run.findings, *store_findings(run.stores)]
    findings.sort(key=lambda finding: (finding.severity, finding.agent or ""))
    findings += [
        run.build.rollback_warning(each.agent.name, proof) for each in subjects if each.stance == "rolled-back"
    ]
    team_findings = [replace(each, severity="error") if each.rule == "team-bom" else each for each in project.findings]
    if project.paths.team:
        team_findings += audit_setup.team_file_findings(project.paths.team, layout.base)
    result = Result([*team_findings, *findings], proof, run.states, assumptions(proof, live=True), run.notes)
    return result.strictly() if strict else result


@cache
def unmanaged_role(profile: str) -> Role:
    cap = built_in_policy().profiles[profile].cap
    return Role(profile, profile, cap.most if cap else 0)


class _TeamAudit:
    def __init__(self, build: Build, layout: Layout) -> None:
        self.build, self._layout, self._project = build, layout, build.project
        self.findings: list[Finding] = list(build.lost_policy())
        self.states: dict[str, str] = {}
        self.stores: list[tuple[str, Path]] = []
        self.notes = [] if build.project.paths.policy else ["there is no policy, so only classes and caps are proved"]
        ledger = Ledger(layout.base)
        if ledger.interrupted():
            message, at = "an `apply` was interrupted", Location(shown(ledger.folder))
            self.findings.append(Finding("drifted", message, at, "run `amac apply` again", "warning"))
        self._planner = Planner(layout, build.store.out, build.project.skills, ledger.shares())

    def examine(self, agent: Agent) -> Subject | None:
        body = self._layout.body(agent)
        if body is None:
            self.notes.append(f"{quote(agent.name)} has no `body` in the policy, so it was not audited")
            return None
        if not body.is_dir():
            self.findings.append(missing_body(agent, body))
            return None
        in_sync = self._compare_with_artifact(agent, body)
        rolled_back = in_sync and self.build.artifacts[agent.name].state == "rolled-back"
        stance: Stance = "rolled-back" if rolled_back else "current"
        return self._gateway(agent, body, stance) if agent.runtime == "mcp" else self._pi(agent, body, stance)

    def _compare_with_artifact(self, agent: Agent, body: Path) -> bool:
        if not self.build.artifacts[agent.name].files:
            return False
        try:
            targets = self._planner.targets(agent, body, self.build.checked_in(agent.name))
            drifted = [Location(shown(target.path)) for target in targets if target.changes]
        except BadInput as error:
            drifted = [finding.at or Location(shown(body)) for finding in error.findings]
        self.states[agent.name] = "drifted" if drifted else "in sync"
        if drifted:
            message = f"{quote(agent.name)} has drifted from its artifact"
            related = tuple(("and here", at) for at in drifted[1:5])
            help = "see the change with `amac apply --dry-run`, then apply it"
            self.findings.append(Finding("drifted", message, drifted[0], help, "warning", agent.name, related=related))
        return not drifted

    def _gateway(self, agent: Agent, body: Path, stance: Stance) -> Subject:
        """The gateway reads the checked-in artifact itself, so that is what is deployed."""
        project, out = self._project, self.build.store.out
        self.findings += self.build.artifacts[agent.name].findings
        surface = self.build.checked_in_surface(agent.name)
        servers = [(name, server, out.parent) for name, server in surface.servers.items()]
        try:
            if agent.host:
                self.findings += audit_hosts.host_findings(agent, body, out / agent.name, project.toolbox)
                servers += [(name, entry, body) for name, entry, _ in audit_hosts.host_servers(agent, body)]
        except BadInput as error:
            self.findings += error.findings
        self.stores += [(agent.name, store) for server in servers if (store := store_of(*server))]
        return Subject(agent, surface, partial(self.build.place, agent.name), stance)

    def _pi(self, agent: Agent, body: Path, stance: Stance) -> Subject:
        project, layout = self._project, self._layout
        live = read_agent(agent, body, layout)
        surface = project.runtimes.with_server_defects(live.surface(agent.runtime, project.toolbox), agent)
        office = agent.runtime == "oficina"
        if office:
            self.findings += audit_cards.office_findings(agent, body, layout)
        elif fixed("pi")["spawn"] in surface.admitted:
            self.findings += audit_cards.spawnable_cards(agent, body, layout)
        if agent.member:
            self.findings += audit_env.env_findings(agent.name, body, office, layout.team)
        self.findings += body_findings(agent.name, live, surface, [layout.agent_dir(body)])
        self.stores += stores_of(agent.name, live)
        if not project.paths.policy:
            stance = "unmanaged"
            agent = replace(agent, role=unmanaged_role("subagente" if office else surface.profile or "subagente"))
            if surface.helper is not None:
                message = f"{quote(agent.name)} has a helper card that no policy declares"
                at = live.place(HELPER, None)
                self.findings.append(
                    Finding("helper-card", message, at, "`amac init` adopts it", "warning", agent.name)
                )
        return Subject(agent, surface, live.place, stance)


def body_findings(name: str, live: Live, surface: Surface, user_folders: list[Path]) -> Iterator[Finding]:
    yield from audit_setup.rival_findings(name, [live.body / ".pi", *user_folders])
    yield from audit_setup.mismatch_findings(name, live, surface)


def stores_of(agent: str, live: Live) -> list[tuple[str, Path]]:
    configured = entries(live.files.get(NATIVE_MCP)).items()
    return [(agent, store) for name, entry in configured if (store := store_of(name, entry, live.body))]
