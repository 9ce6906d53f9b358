"""`amac audit`: the proof on what is deployed, and what else would stop or mislead it."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from ...deploy.layout import Body
from ...deploy.ledger import Ledger
from ...deploy.plan import Planner, missing_body
from ...deploy.stores import store_findings
from ...formats.text import shown
from ...hosts.base import Live
from ...hosts.registry import RUNTIMES, TEAM_FILE, assumptions
from ...model import ids
from ...model.findings import BadInput, CannotRun, Finding, Location
from ...model.server import Server
from ...model.surface import Files, Surface
from ...model.words import listing, quote
from ...policy.agents import role_without_grants
from ...proof.prove import Proof, prove
from ...proof.subjects import Subject
from ..bodies import bodies_of, layout_of, open_ledger
from ..compiling.build import Build
from ..compiling.rollback import judge_rollbacks
from ..deploying.plan import plan_body
from ..locate import locate
from ..narrow import concerning
from ..project import AnyPath, open_project
from ..result import Result
from .folder import audit_folder
from .shares import AppliedShares


def audit(
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
    *,
    base: AnyPath | None = None,
    strict: bool = False,
    agents: Collection[str] = (),
) -> Result:
    """Proves each body as it stands: against the policy, or with none against classes and caps.

    With `agents`, it reports only what concerns them. With neither a policy nor a team, it audits
    the working folder.
    """
    paths = locate(team, policy, out)
    if not (paths.team or paths.policy or agents or base or out):
        return audit_folder(strict=strict)
    project = open_project(team, policy, out, team_bom="error")
    asked = list(dict.fromkeys(project.agent(name).name for name in agents))
    layout = layout_of(project, base)
    with open_ledger(layout, writing=False) as ledger:
        run = _TeamAudit(Build(project), ledger)
    notes = []
    if not project.paths.policy:
        notes.append("there is no policy, so only classes and caps are proved")
    bodies = bodies_of(project, layout)
    for name in project.agents:
        if name in bodies:
            run.examine(bodies[name])
        elif name in asked:
            raise CannotRun(f"{quote(name)} has no body to audit", "give it a `body` in the policy")
        elif not asked:
            notes.append(f"{quote(name)} has no `body` in the policy, so it was not audited")
    run.findings += run.shares.left_behind(bodies)
    if not run.subjects and not run.findings:
        raise CannotRun("no agent has a body to audit", "give agents a `body` in the policy")

    # Everyone is proved, since what one agent reaches or learns can depend on the others.
    proof = prove(project.claim, run.subjects)
    proof = judge_rollbacks(proof, project, run.rolled_back)
    about_agents = [*proof.findings, *run.findings, *store_findings(run.stores)]
    about_agents.sort(key=lambda finding: (finding.severity, finding.agent or ""))
    findings = [_as_deployed(finding, proof) for finding in project.findings]
    if project.paths.team:
        findings += TEAM_FILE.audit(project.paths.team, layout.base)
    findings += about_agents
    for subject in proof.subjects:
        if subject.agent.name in run.rolled_back:
            findings.append(run.build.rollback_warning(subject.agent.name, proof))
    if asked:
        findings = concerning(asked, findings, run.build)
    result = Result(
        findings=findings,
        proof=proof,
        states=run.states,
        assumptions=assumptions(proof, live=True),
        notes=notes,
        only=[name for name in asked if name in proof.graph.peers_of],
    )
    return result.strictly() if strict else result


def _as_deployed(finding: Finding, proof: Proof) -> Finding:
    """Adds to the finding about an ended exception that the agent still has its tools, if so."""
    peers = proof.graph.peers_of.get(finding.agent or "")
    if finding.rule != ids.EXPIRED or peers is None or peers.surface.ends_exceptions:
        return finding
    ended = [tool for tool, each in peers.role.excepted.items() if each.until_at == finding.at]
    if kept := peers.surface.held.intersection(ended):
        still = f"and it still has {listing(kept)} until the next `apply`"
        return replace(finding, message=f"{finding.message}, {still}")
    return finding


def _written(surface: Surface) -> dict[str, Server]:
    return {server.name: server.written for server in surface.servers}


class _TeamAudit:
    def __init__(self, build: Build, ledger: Ledger) -> None:
        self.build = build
        self.subjects: list[Subject] = []
        self.rolled_back: set[str] = set()
        self.findings: list[Finding] = list(build.lost_policy())
        self.states: dict[str, str] = {}
        self.stores: list[tuple[str, Path]] = []
        self._planner = Planner(build.skills, ledger.shares())
        self.shares = AppliedShares(ledger)
        if ledger.interrupted():
            message, at = "an `apply` was interrupted", Location(shown(ledger.folder))
            self.findings.append(
                Finding(rule=ids.DRIFTED, message=message, at=at, help="run `amac apply` again")
            )

    def examine(self, body: Body) -> None:
        if not body.folder.is_dir():
            self.findings.append(missing_body(body))
            return
        agent, runtime = body.agent, RUNTIMES[body.agent.runtime]
        self._compare_with_artifact(body)
        artifact: Files = {}
        if runtime.facts.reads_artifact:
            artifact = self.build.checked_in(agent.name)
            self.findings += self.build.artifacts[agent.name].findings
        live = runtime.read_body(body, artifact)
        self.findings += live.findings
        self.stores += [(agent.name, store) for store in live.stores]
        subject = Subject(
            agent=agent,
            runtime=runtime.facts,
            surface=live.surface,
            place=live.place,
        )
        if not self.build.project.paths.policy:
            subject = self._without_policy(subject, live)
        elif self._runs_a_rollback(agent.name, live):
            self.rolled_back.add(agent.name)
        self.subjects.append(subject)

    def _runs_a_rollback(self, name: str, live: Live) -> bool:
        """It has the tools of its rolled-back artifact, whatever else has drifted."""
        if self.build.artifacts[name].state != "rolled-back":
            return False
        rolled_back = self.build.checked_in_surface(name)
        is_same = live.surface.held == rolled_back.held
        is_same &= _written(live.surface) == _written(rolled_back)
        is_same &= live.surface.helper_tools == rolled_back.helper_tools
        return is_same or self.states.get(name) == "in sync"

    def _compare_with_artifact(self, body: Body) -> None:
        name = body.agent.name
        if not self.build.artifacts[name].files:
            return
        try:
            changes = plan_body(self.build, body, self._planner)
            changes += self.shares.no_longer_wanted(body, changes)
            drifted = [Location(shown(change.path)) for change in changes if change.changes]
        except BadInput as error:
            drifted = [finding.at or Location(shown(body.folder)) for finding in error.findings]
        if not drifted:
            self.states[name] = "in sync"
            return
        self.states[name] = "drifted"
        finding = Finding(
            rule=ids.DRIFTED,
            message="has drifted from its artifact",
            at=drifted[0],
            help="see the change with `amac apply --dry-run`, then apply it",
            severity="warning",
            related=tuple(("and here", at) for at in drifted[1:5]),
        )
        self.findings.append(finding.about(name))

    def _without_policy(self, subject: Subject, live: Live) -> Subject:
        agent = subject.agent
        if helper := live.surface.helper:
            message, at = "has a helper card that no policy declares", live.place(helper.file, None)
            finding = Finding(
                rule=ids.HELPER_CARD,
                message=message,
                at=at,
                help="`amac init` adopts it",
                severity="warning",
            )
            self.findings.append(finding.about(agent.name))
        # The body may claim a profile with a lower cap than its built-in role's, but no higher one.
        claimed = role_without_grants(live.surface.profile or agent.role.profile)
        role = min(claimed, role_without_grants(agent.role.profile), key=lambda role: role.cap)
        return subject._replace(agent=replace(agent, role=role), has_policy=False)
