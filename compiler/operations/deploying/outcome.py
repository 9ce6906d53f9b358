"""What `apply` did or would do, in any of its forms."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...comparison.surfaces import SurfaceChange, compare, side_of
from ...deploy.changes import FileChange
from ...deploy.layout import Body
from ...formats.text import shown
from ...hosts.base import Live
from ...hosts.registry import RUNTIMES
from ...model.findings import Finding
from ...model.host_tools import HOST_TOOLS
from ...model.surface import Surface
from ...proof.graph import Graph
from ...proof.subjects import Subject
from ..project import Project


class Deployment(NamedTuple):
    """`restart` says how, if the agent needs it. `change` and `surface` are None if not known."""

    agent: str
    files: list[str]
    restart: str | None
    change: SurfaceChange | None = None
    surface: Surface | None = None


class Applied(NamedTuple):
    agents: list[Deployment]
    findings: list[Finding]
    notes: list[str]
    dry_run: bool = False
    advice: Sequence[str] = ()


def read_live(bodies: Mapping[str, Body]) -> dict[str, Live]:
    """The bodies that hold their own copy of an artifact, as they stand."""
    found = {}
    for name, body in bodies.items():
        runtime = RUNTIMES[body.agent.runtime]
        if not runtime.facts.reads_artifact:
            found[name] = runtime.read_body(body, artifact={})
    return found


def changed_files(plan: Sequence[FileChange]) -> list[str]:
    return [shown(change.path) for change in plan if change.changes]


class BeforeAndAfter:
    """The agents' surfaces on both sides of an apply. `deployed` is false on the way back."""

    def __init__(
        self,
        project: Project,
        before: Mapping[str, Live],
        after: Mapping[str, Surface],
        deployed: bool,
    ) -> None:
        self._before = {name: live.surface for name, live in before.items()}
        self._after, self._deployed = after, deployed
        self._old, self._new = _graph(project, self._before), _graph(project, after)

    def deployment(
        self, body: Body, plan: Sequence[FileChange], has_new_artifact: bool = False
    ) -> Deployment:
        name, runtime = body.agent.name, RUNTIMES[body.agent.runtime]
        before, after = self._before.get(name), self._after[name]
        # An agent with no copy in its body reads its artifact when it starts.
        is_outdated = before.mode != after.mode if before else has_new_artifact
        changed = {change.path.name for change in plan if change.changes}
        restart = change = None
        if is_outdated or changed.difference(runtime.facts.reread_files):
            restart = runtime.restart_hint(body, deployed=self._deployed)
        if before or restart:
            change = compare(side_of(name, self._old), side_of(name, self._new))
        if change and not before:
            # All is new, but for the host's own tools, which it had before any apply.
            tools = [each for each in change.tools if set(each.path).isdisjoint(HOST_TOOLS)]
            change = change._replace(tools=tools)
        return Deployment(name, changed_files(plan), restart, change, surface=after)


def _graph(project: Project, surfaces: Mapping[str, Surface]) -> Graph:
    subjects = []
    for name, surface in surfaces.items():
        agent = project.agents[name]
        facts = RUNTIMES[agent.runtime].facts
        subjects.append(Subject(agent=agent, runtime=facts, surface=surface))
    return Graph(project.toolbox, subjects)
