"""The stages that every command shares: emit, look at what is checked in, read back, prove."""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property, partial

from ...artifacts.lock import lock_path
from ...artifacts.manifest import MANIFEST, conflicted, read_artifact_file
from ...artifacts.states import Artifact, ArtifactsFolder, Output
from ...comparison.surfaces import Side
from ...enforce.guard_file import GUARD
from ...formats.text import shown
from ...hosts.earlier_skills import earlier_skills_files
from ...hosts.registry import RUNTIMES, TEAM_FILE, as_released
from ...model import ids
from ...model.findings import Finding, Location
from ...model.policy import Skill
from ...model.roles import Agent
from ...model.surface import SKILLS, Files, Surface
from ...model.words import quote
from ...policy.exceptions import changes_nothing
from ...policy.skills import earlier_skills
from ...proof.graph import Graph
from ...proof.prove import Proof, prove
from ...proof.subjects import Subject
from ..project import Project
from .policy_tests import failures
from .rollback import judge_rollbacks, rollback_warning, with_way_out


class Build:
    """Today's output for each agent, beside what is checked in.

    An agent that was last compiled by an earlier release keeps that release's files and skills,
    until `compile` is `moving_on`.
    """

    def __init__(self, project: Project, moving_on: bool = False) -> None:
        self.project = project
        required = {name: runtime.facts.required_files for name, runtime in RUNTIMES.items()}
        self.folder = ArtifactsFolder(project.paths.out, required)
        self.today = {}
        self.artifacts = {}
        for name, agent in project.agents.items():
            newest = self.folder.output(agent, project.compiler.emit(agent))
            as_locked = self._as_locked(agent, newest)
            artifact = self.folder.inspect(name, as_locked)
            if moving_on and as_locked is not newest and artifact.same:
                artifact = Artifact(state="stale", files=artifact.files)
            self.today[name] = newest if moving_on else as_locked
            self.artifacts[name] = artifact
        self.entries = {name: output.entry for name, output in self.today.items()}
        self.is_lock_current = self.folder.lock.says(self.entries, bool(project.paths.policy))
        self.lock_at = Location(shown(lock_path(self.folder.out)))

    def _as_locked(self, agent: Agent, newest: Output) -> Output:
        locked = self.folder.lock.entries.get(agent.name)
        if locked in (None, newest.entry):
            return newest
        every_skills: list[Files] = [{}]
        if SKILLS in newest.files:
            checked_in = read_artifact_file(os.path.join(self.folder.folder(agent.name), SKILLS))
            every_skills += earlier_skills_files(agent.role, checked_in)
        for files in (newest.files, as_released(newest.files, agent)):
            for skills in every_skills:
                earlier = self.folder.output(agent, dict(sorted({**files, **skills}.items())))
                if earlier.entry == locked:
                    return earlier
        return newest

    @property
    def skills(self) -> list[Skill]:
        """Every version of a skill that an artifact may pin. The newer of two that are alike counts."""
        return [*earlier_skills().values(), *self.project.skills]

    def in_state(self, *states: str) -> list[str]:
        return [name for name, artifact in self.artifacts.items() if artifact.state in states]

    def checked_in(self, name: str) -> Files:
        """The bytes to judge. A missing or conflicted file is reported, and today's stands in."""
        artifact = self.artifacts[name]
        if artifact.same or artifact.state == "rolled-back":
            return artifact.files
        readable = {file: data for file, data in artifact.files.items() if not conflicted(data)}
        files = {**self.today[name].files, **readable}
        if artifact.state == "stale" and artifact.files and GUARD not in artifact.files:
            # It is not missing: the artifact is from before the agent had one.
            files.pop(GUARD, None)
        return files

    def surface(self, name: str, files: Files) -> Surface:
        return self.project.compiler.surface(files, self.project.agents[name])

    def checked_in_surface(self, name: str) -> Surface:
        return self.surface(name, self.checked_in(name))

    def prove(self, instead: Mapping[str, Files]) -> Proof:
        """Proves today's output, but for the agents that `instead` gives other bytes."""
        rolled_back = set(self.in_state("rolled-back")).intersection(instead)
        proof = prove(self.project.claim, self._subjects(instead))
        proof = judge_rollbacks(proof, self.project, rolled_back)
        findings = self._without_repeats(proof.findings)
        for test in self.project.tests:
            findings += failures(test, self.project, proof.graph)
        if rolled_back:
            findings = [
                with_way_out(each) if each.agent in rolled_back else each for each in findings
            ]
        else:
            findings += self._idle_excuses(proof)
        return proof._replace(findings=findings)

    def _subjects(self, instead: Mapping[str, Files]) -> list[Subject]:
        return [
            Subject(
                agent=agent,
                runtime=RUNTIMES[agent.runtime].facts,
                surface=self.surface(name, instead.get(name, self.today[name].files)),
                place=partial(self.folder.place, name),
            )
            for name, agent in self.project.agents.items()
        ]

    def _idle_excuses(self, proof: Proof) -> Iterator[Finding]:
        for (agent, rule), exception in self.project.excuses.items():
            if (agent, rule) not in proof.excused:
                yield changes_nothing(exception, f"it does not break rule {quote(rule)}")

    def _without_repeats(self, findings: list[Finding]) -> list[Finding]:
        """Drops `unreachable` for a grant that was already refused as unenforceable."""
        refused = set()
        for finding in self.project.findings:
            if finding.rule == ids.UNENFORCEABLE:
                refused.add((ids.UNREACHABLE, finding.agent, finding.at))
        return [each for each in findings if (each.rule, each.agent, each.at) not in refused]

    def prove_checked_in(self) -> Proof:
        differing = [name for name, artifact in self.artifacts.items() if not artifact.same]
        return self.prove({name: self.checked_in(name) for name in differing})

    def prove_surfaces(self, instead: Mapping[str, Surface]) -> Proof:
        """Proves the checked-in artifacts, but for the agents that `instead` gives another surface."""
        subjects = [
            each._replace(surface=instead.get(each.agent.name, each.surface))
            for each in self._subjects({name: self.checked_in(name) for name in self.artifacts})
        ]
        proof = prove(self.project.claim, subjects)
        return judge_rollbacks(proof, self.project, set(self.in_state("rolled-back")))

    def lost_policy(self) -> Iterator[Finding]:
        if self.folder.lock.used_policy and not self.project.paths.policy:
            message = "the artifacts were compiled from a policy, and there is none now"
            help = "restore `amac.yaml` or pass `--policy`; "
            help += "to go on with built-in roles, run `amac compile --force`"
            yield Finding(rule=ids.STALE, message=message, at=self.lock_at, help=help)

    def notes(self) -> list[str]:
        if self.project.paths.policy:
            return []
        return [f"there is no policy, so {TEAM_FILE.usual_roles}"]

    def rollback_warning(self, name: str, proof: Proof) -> Finding:
        today = Side(peers=self._todays_graph.peers_of[name], graph=self._todays_graph)
        rolled_back = Side(peers=proof.graph.peers_of[name], graph=proof.graph)
        return rollback_warning(name, today, rolled_back, self.folder.place(name, MANIFEST))

    @cached_property
    def _todays_graph(self) -> Graph:
        return Graph(self.project.toolbox, self._subjects({}))
