"""What amac asks of a runtime, which turns an agent into an artifact and puts that in a body.

`Runtime` is required. The other protocols are optional, and `registry.py` asks them of whoever has
them. A finding from `restrict` or `read` continues a sentence that starts with the agent's name.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, runtime_checkable

from ..deploy.layout import Body, Layout
from ..deploy.targets import Target
from ..formats.text import shown
from ..model.catalog import Toolbox
from ..model.findings import Finding, Location
from ..model.policy import Policy
from ..model.roles import Agent
from ..model.runtime import RuntimeFacts
from ..model.surface import Files, Surface
from ..model.team import Team
from ..proof.graph import Graph

if TYPE_CHECKING:
    from ..sessions.activity import Activity


class Live(NamedTuple):
    """A deployed body, in the shape of an artifact. `places` says where each file came from.

    `findings` are what is wrong around the surface. Only `audit` wants them, so they may be a
    generator. `stores` are the memory stores that the agent's servers would use.
    """

    surface: Surface
    files: Files
    folder: Path
    places: Mapping[str, Location] = {}
    findings: Iterable[Finding] = ()
    stores: Sequence[Path] = ()

    def place(self, file: str, line: int | None) -> Location:
        at = self.places.get(file) or Location(shown(self.folder))
        return at._replace(line=line) if line else at


class Installation(NamedTuple):
    """What `apply` does in one body. Most callers want one part, so each may be a generator.

    `warnings` say what still gets round the policy afterwards. `advice` is given the files that
    are about to change. `lacking` are the user's files that the agent needs in order to start, which
    a failing `apply` lists too.
    """

    targets: Iterable[Target]
    warnings: Iterable[Finding] = ()
    lacking: Iterable[Finding] = ()
    advice: Callable[[Collection[Path]], Iterable[str]] = lambda changing: ()


class Runtime(Protocol):
    facts: RuntimeFacts

    def restrict(self, agent: Agent, toolbox: Toolbox) -> tuple[Agent, list[Finding]]:
        """The agent as it can be enforced, and a finding for each statement that cannot be."""
        ...

    def write(self, agent: Agent, toolbox: Toolbox) -> Files:
        """The artifact's files, except the manifest and the skills.

        Agents with the same roles, mode and hosts share them, unless a server has their own key or store.
        """
        ...

    def read(self, files: Files, agent: Agent, toolbox: Toolbox) -> Surface:
        """What the agent really has with these files, whoever wrote them. Shares no code with `write`."""
        ...

    def assumptions(self, graph: Graph, live: bool) -> Iterable[str]:
        """What the proof takes for granted about its agents. `live` is true in an audit."""
        ...

    def config_files(self, body: Body) -> Sequence[Path]:
        """The files from which the agent gets its tools. With none, there is nothing to deploy."""
        ...

    def install(self, body: Body, files: Files, take_over: bool) -> Installation:
        """What goes where in a body. `take_over` also removes the user's entries that this replaces."""
        ...

    def read_body(self, body: Body, artifact: Files) -> Live:
        """What the agent has as its body stands. `artifact` is for a runtime that `reads_artifact`."""
        ...

    def restart_hint(self, body: Body, deployed: bool) -> str:
        """How the agent comes to use new files. `deployed` is false on the way back."""
        ...


@runtime_checkable
class NamesTools(Protocol):
    """A runtime with its own names for tools. It is asked whether or not any agent runs on it."""

    def check_names(self, policy: Policy, toolbox: Toolbox) -> Iterable[Finding]:
        """Findings for names that it would take for something else."""
        ...

    def policy_name(self, name: str, toolbox: Toolbox) -> str | None:
        """The policy's name for a tool that it spells otherwise."""
        ...


@runtime_checkable
class ChecksAgents(Protocol):
    def check_agents(self, agents: Sequence[Agent], team: Team | None) -> Iterable[Finding]:
        """Findings for agents, its own or not, that cannot be compiled as they are written."""
        ...


@runtime_checkable
class WroteOtherwise(Protocol):
    def as_released(self, files: Files, agent: Agent) -> Files:
        """`write`'s files as the last release had them. They stay in force until `compile` runs."""
        ...


class Fallback(NamedTuple):
    """The changes that take a body out of its mode, and the surface that it then has."""

    targets: Sequence[Target]
    surface: Surface


@runtime_checkable
class FallsBack(Protocol):
    """A runtime with a way back that needs no artifact, for `apply --traditional`."""

    def fall_back(self, body: Body) -> Fallback: ...


class Sessions(Protocol):
    """Where a runtime's logs lie, and what they show."""

    def patterns(self, agent: Agent, layout: Layout, with_helpers: bool = True) -> list[str]: ...

    def read(self, path: str, activity: "Activity") -> None: ...

    def findings(self, surface: Surface, activity: "Activity") -> Iterable[Finding]: ...


@runtime_checkable
class KeepsSessions(Protocol):
    def sessions(self) -> Sessions: ...
