"""Who a proof is about, and what the proof asks of the runtime that they run on."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from ..model.catalog import Toolbox
from ..model.findings import Finding, Location
from ..model.roles import Agent, Role, Rule
from ..model.surface import Surface, Tokens
from ..model.words import quote

# What a name that no catalog has would be: a host's tool, a server's, or one with the leader's key.
UnknownTool = Literal["host", "server", "leader"]


class Cause(NamedTuple):
    reason: str
    help: str


class ProvedRuntime(Protocol):
    """The part of a runtime that the proof asks. Each default suits a runtime with nothing to add."""

    name: str
    # The file of an artifact that lists the agent's tools.
    main_file: str
    # The one that lists its helper's, on a runtime that has helpers.
    helper_file: str = ""
    # Whether it holds each call to limits, a person's consent and a last day.
    keeps_terms: bool = False
    # Tools of its own that hand text to other agents, with the catalog whose server carries it.
    messengers: Mapping[str, str] = {}

    def judge(self, role: Role, surface: Surface) -> Iterable[Finding]:
        """The rules that a surface breaks under a role, where only this runtime can tell."""
        return ()

    def why_not_callable(self, tool: str, role: Role, surface: Surface) -> Cause | None:
        """Why a granted tool cannot be called, where the runtime knows better than the proof."""
        return None

    def how_to_drop(self, tool: str) -> str:
        """Advice on a tool that an agent's files give it, and its role does not."""
        return f"leave {quote(tool)} out of the agent's allowlist"

    def why_added(self, tool: str) -> str:
        """Why an agent has a tool whatever its role says."""
        return f"runtime `{self.name}` gives it to every agent"

    def added_with(self, tool: str) -> str | None:
        """The tool whose grant makes the runtime add this one, unless every agent gets it."""
        return None

    def unknown_tool(self, name: str) -> UnknownTool:
        return "server"

    def tokens(self, surface: Surface, toolbox: Toolbox) -> Tokens:
        """An estimate of what the server tools add to each request."""
        ...


class Subject(NamedTuple):
    """An agent with the surface to be proved. `place` finds a line of one of its files.

    A rolled-back artifact may differ from today's grants, and with no policy there are none.
    """

    agent: Agent
    runtime: ProvedRuntime
    surface: Surface
    place: Callable[[str, int | None], Location] = Location
    is_rolled_back: bool = False
    has_policy: bool = True


# Compared by identity: it is a node of the graph, and a key for whatever is worked out once.
@dataclass(frozen=True, eq=False)
class Peers:
    """Agents with the same roles, surface and rules. They are proved together."""

    role: Role
    helper: Role | None
    runtime: ProvedRuntime
    surface: Surface
    is_rolled_back: bool
    has_policy: bool
    is_traditional: bool
    # The policy's rules from which the agents are not exempt.
    rules: tuple[Rule, ...]
    # The file of the artifact that lists their tools.
    file: str
    # For a helper, the agents that can start it.
    parent: "Peers | None" = None

    @property
    def stays_traditional(self) -> bool:
        """Whether all its tools are direct because the policy says so."""
        return self.is_traditional and self.surface.mode == "traditional"

    @property
    def follows_policy(self) -> bool:
        """Whether the surface should be exactly what today's policy grants."""
        return self.has_policy and not self.is_rolled_back


class Claim(NamedTuple):
    """What is to be proved: the catalogs' classes, the policy's rules, and whose each key is."""

    toolbox: Toolbox
    rules: Sequence[Rule] = ()
    agents: Mapping[str, Agent] = {}
    # Each agent that an exception excuses from a rule, with that rule's name.
    excused: Collection[tuple[str, str]] = ()
    # The folder that holds the artifacts, where servers start.
    root: Path = Path()
