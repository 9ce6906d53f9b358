"""What amac asks of a runtime. Nothing else knows one, or compares its name.

A runtime must give `name`, `main_file`, `emit`, `read_back`, `targets` and `read_live`. Findings
from `restrict`, `read_back` and `judge` continue a sentence that starts with the agent's name.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from ..deploy.adoption import Adoption
from ..deploy.layout import Body, Layout
from ..deploy.targets import Target
from ..formats.text import shown
from ..model.catalog import Toolbox
from ..model.findings import Finding, Location
from ..model.policy import Policy
from ..model.roles import Agent, Role
from ..model.surface import Files, Names, Surface, Tokens, Verdict
from ..model.team import Team
from ..proof.graph import Graph
from ..proof.subjects import ProvedRuntime
from .tokens import declared_tokens

if TYPE_CHECKING:
    from ..deploy.records import Share
    from ..sessions.activity import Activity


class Live(NamedTuple):
    """A deployed body, in the shape of an artifact. `places` says where each file came from."""

    surface: Surface
    files: Files
    folder: Path
    places: Mapping[str, Location] = {}

    def place(self, file: str, line: int | None) -> Location:
        at = self.places.get(file) or Location(shown(self.folder))
        return at._replace(line=line) if line else at


class Audit(NamedTuple):
    """What is wrong around a body's surface, and the memory stores that its servers would use.

    `surface` is the one to prove, if the body's surroundings change it.
    """

    findings: Sequence[Finding] = ()
    stores: Sequence[Path] = ()
    surface: Surface | None = None


class Sessions(Protocol):
    """Where a runtime's logs lie, and what they show."""

    def patterns(self, agent: Agent, layout: Layout) -> list[str]: ...

    def read(self, path: str, activity: "Activity") -> None: ...

    def findings(self, surface: Surface, activity: "Activity") -> Iterable[Finding]: ...


class Runtime(ProvedRuntime, Protocol):
    # Which of `helper`, `body`, `host`, `key_env`, `mode` and `portable` its agents may have.
    settings: Collection[str] = ("body",)
    needs_a_team: bool = False
    # The file that says how servers start. It alone may hold an agent's own key or store.
    servers_file: str = ""
    # The files that every artifact has, and those that take effect without a restart.
    required_files: Collection[str] = ()
    reread_files: Collection[str] = ()
    # Tools that it needs itself, which `usage` never advises to remove.
    own_tools: Names = frozenset()
    # What its users call having every tool direct, and their words for a rule where those differ.
    all_direct: str = "with every tool direct"
    rule_titles: Mapping[str, str] = {}

    # The policy.

    def runs_member(self, name: str, team: Team) -> bool:
        """Whether a team member runs on it, unless the policy says otherwise."""
        return False

    def check_names(self, policy: Policy, toolbox: Toolbox) -> Iterable[Finding]:
        """Names that it would take for something else. Asked whether or not anyone runs on it."""
        return ()

    def check_agents(self, agents: Sequence[Agent], team: Team | None) -> Iterable[Finding]:
        """Agents, its own or not, and a team file that it could not start as they are written."""
        return ()

    def restrict(self, role: Role, member: bool, toolbox: Toolbox) -> tuple[Role, list[Finding]]:
        """The role as it can be enforced, and a finding for each statement that cannot."""
        return role, []

    def restrict_agent(self, agent: Agent) -> tuple[Agent, list[Finding]]:
        """The same, for what depends on the agent's own settings. Its role is restricted already."""
        return agent, []

    # The artifact.

    def emit(self, agent: Agent, toolbox: Toolbox) -> Files:
        """The artifact's bytes, but for the manifest and the skills.

        Agents with the same role, helper and mode share them, unless a server has their own key or store.
        """
        ...

    def read_back(self, files: Files, toolbox: Toolbox) -> Surface:
        """What it would really do with any bytes. Shares no code with `emit`."""
        ...

    def with_surroundings(self, surface: Surface, agent: Agent, files: Files) -> Surface:
        """The surface with what the agent gets from outside its artifact, such as a host's tools."""
        return surface

    def verdict(
        self, surface: Surface, tool: str, arguments: Mapping[str, Any], root: Path
    ) -> Verdict:
        """What would become of one call. `root` is the folder that holds the artifacts."""
        if tool in surface.callable_tools:
            return Verdict(
                word="allowed", reason="it is granted, with no conditions", arguments=arguments
            )
        return Verdict(word="refused", reason="it is not granted")

    def policy_name(self, name: str, toolbox: Toolbox) -> str | None:
        """The policy's name for a tool that it spells otherwise."""
        return None

    def tokens(self, surface: Surface, toolbox: Toolbox) -> Tokens:
        return declared_tokens(surface, toolbox)

    def why_it_costs_more(self, surface: Surface, toolbox: Toolbox) -> str | None:
        """Why a request costs more than with every tool direct, if it does."""
        return None

    def assumptions(self, graph: Graph, live: bool) -> Iterable[str]:
        """What the proof takes for granted about its agents. `live` is for an audit."""
        return ()

    # The body.

    def config_file(self, body: Body) -> Path | None:
        """The file from which the agent gets its tools, or None if there is nothing to deploy."""
        return body.folder / self.main_file

    def config_files(self, body: Body) -> list[Path]:
        """All of them, for a runtime that has several."""
        return list(filter(None, [self.config_file(body)]))

    def targets(self, body: Body, files: Files) -> Iterable[Target]:
        """What goes where in a body."""
        ...

    def targets_taking_over(self, body: Body, files: Files) -> Iterable[Target]:
        """The same, and the removal of the user's own entries that these replace."""
        return self.targets(body, files)

    def shares_from_git(self, body: Body) -> Mapping[Path, "Share"]:
        """amac's part in committed files that are no longer among the targets."""
        return {}

    def ways_round(self, body: Body, files: Files, take_over: bool) -> Iterable[Finding]:
        """Warnings of what would still get round the policy once the targets are written."""
        return ()

    def stores_folder(self, agent: Agent, layout: Layout) -> Path | None:
        """The folder from which the paths of an agent's private stores start."""
        return layout.folder_of(agent)

    def apply_advice(self, body: Body, changing: Collection[Path]) -> Iterable[str]:
        """What the user should know when these files change. It is asked before they do."""
        return ()

    def fallback_removes(self, body: Body) -> Collection[Path]:
        """The files that `apply --traditional` removes."""
        return ()

    def read_live(self, body: Body, without: Collection[Path] = ()) -> Live | None:
        """A deployed body, as if it lacked some files. None if it obeys the artifact where it lies."""
        ...

    def audit(self, body: Body, live: Live) -> Audit:
        return Audit()

    def audit_team_file(self, path: Path, base: Path) -> Iterable[Finding]:
        return ()

    def restart_hint(self, body: Body, deployed: bool) -> str:
        """How the agent comes to use new files. `deployed` is False on the way back."""
        return "restart it"

    def adopt(self, body: Body) -> Adoption | None:
        """Roles that keep what a hand-maintained body has, if there is one."""
        return None

    def sessions(self) -> Sessions | None:
        return None
