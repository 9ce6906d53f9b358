"""The stages that every command shares: emit, look at the store, read back, prove."""

import os
from collections.abc import Iterator, Mapping
from functools import partial

from ..load.text import shown
from ..model.findings import Finding, Location
from ..model.surface import MANIFEST, Files, Surface
from ..model.words import listing, quote
from ..proof.case import Subject
from ..proof.prove import Proof, prove
from ..runtimes.unenforceable import RULE as UNENFORCEABLE
from ..store.lock import lock_bytes, lock_path
from ..store.manifest import conflicted
from ..store.states import Store
from .project import Project


class Build:
    """Today's output for each agent, beside what is checked in."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.store = store = Store(project.paths.out)
        agents = project.agents.items()
        self.today = {name: store.output(agent, project.runtimes.emit(agent)) for name, agent in agents}
        self.artifacts = {name: store.inspect(agent, self.today[name]) for name, agent in agents}
        self.lock = lock_bytes({name: out.entry for name, out in self.today.items()}, bool(project.paths.policy))
        self.lock_at = Location(shown(lock_path(store.out)))

    def in_state(self, *states: str) -> list[str]:
        return [name for name, artifact in self.artifacts.items() if artifact.state in states]

    def checked_in(self, name: str) -> Files:
        """The bytes to judge. A missing or conflicted file is reported as such, so today's stands in for it."""
        artifact = self.artifacts[name]
        if artifact.same or artifact.state == "rolled-back":
            return artifact.files
        readable = {file: data for file, data in artifact.files.items() if not conflicted(data)}
        return {**self.today[name].files, **readable}

    def checked_in_surface(self, name: str) -> Surface:
        return self.project.runtimes.readback(self.checked_in(name), self.project.agents[name])

    def prove(self, instead: Mapping[str, Files]) -> Proof:
        """Proves today's output, but for the agents that `instead` gives other bytes."""
        project, subjects = self.project, []
        for name, agent in project.agents.items():
            surface = project.runtimes.readback(instead.get(name, self.today[name].files), agent)
            rolled_back = name in instead and self.artifacts[name].state == "rolled-back"
            subjects.append(
                Subject(agent, surface, partial(self.place, name), "rolled-back" if rolled_back else "current")
            )
        proof = prove(project.toolbox, project.rules, subjects)
        # A grant that the runtime cannot enforce has been reported with its cause.
        refused = {(each.agent, each.at) for each in project.findings if each.rule == UNENFORCEABLE}
        kept = [each for each in proof.findings if each.rule != "unreachable" or (each.agent, each.at) not in refused]
        return proof._replace(findings=kept)

    def prove_checked_in(self) -> Proof:
        return self.prove({name: self.checked_in(name) for name, each in self.artifacts.items() if not each.same})

    def place(self, agent: str, file: str, line: int | None) -> Location:
        return Location(os.path.join(self.store.folder(agent), file), line)

    def lost_policy(self) -> Iterator[Finding]:
        if self.store.lock.used_policy and not self.project.paths.policy:
            message = "the artifacts were compiled from a policy, and there is none now"
            help = "restore `amac.yaml` or pass `--policy`; to go on with built-in roles, run `amac compile --force`"
            yield Finding("stale", message, self.lock_at, help)

    def notes(self) -> list[str]:
        if self.project.paths.policy:
            return []
        return ["there is no policy, so the leader has built-in role `lider`, and every office `subagente`"]

    def rollback_warning(self, name: str, proof: Proof) -> Finding:
        extra, lacking, other = set(), set(), []
        for finding in proof.dated.get(name, ()):
            if finding.tool and finding.rule == "unreachable":
                lacking.add(finding.tool)
            elif finding.tool and finding.message.endswith("does not grant"):
                extra.add(finding.tool)
            else:
                other.append(finding.message.removeprefix(quote(name) + " "))
        parts = [f"has {listing(extra, 30)}, which the policy no longer grants"] if extra else []
        parts += [f"lacks {listing(lacking, 30)}"] if lacking else []
        differences = "; it ".join([*parts, *other[:3]]) or "has the tools that the policy grants"
        return Finding(
            "rolled-back",
            f"the artifact of {quote(name)} is rolled back: it {differences}",
            self.place(name, MANIFEST, None),
            f"make the policy agree, or end the rollback with `amac compile --force --agent {name}`",
            "warning",
            name,
        )
