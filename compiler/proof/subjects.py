"""Who a proof is about, and what is to be proved of them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..model.catalog import Toolbox
from ..model.findings import Location
from ..model.roles import Agent, Role, Rule
from ..model.runtime import RuntimeFacts
from ..model.surface import Surface


class Subject(NamedTuple):
    """An agent with the surface to be proved. `place` finds a line of one of its files.

    With no policy it has no grants to be compared with.
    """

    agent: Agent
    runtime: RuntimeFacts
    surface: Surface
    place: Callable[[str, int | None], Location] = Location
    has_policy: bool = True


class Subagent(NamedTuple):
    """A subagent of a host to which the policy gives a role, and the rules that bind it."""

    name: str
    role: Role
    rules: tuple[Rule, ...]


# Compared by identity: it is a node of the graph, and a key for whatever is worked out once.
@dataclass(frozen=True, eq=False)
class Peers:
    """Agents with the same roles, surface and rules. They are proved together."""

    role: Role
    helper: Role | None
    runtime: RuntimeFacts
    surface: Surface
    has_policy: bool
    uncapped_mode: str | None
    # The policy's rules from which the agents are not exempt.
    rules: tuple[Rule, ...]
    # The file of the artifact that lists their tools.
    file: str
    subagents: tuple[Subagent, ...] = ()
    # For a helper, the agents that can start it, and its name if it is one of their `subagents`.
    parent: "Peers | None" = None
    name: str | None = None

    @property
    def is_uncapped(self) -> bool:
        """Whether the agents really run in a mode that the policy gave them, and that has no cap."""
        return self.uncapped_mode is not None and self.surface.mode == self.uncapped_mode


class Claim(NamedTuple):
    """What is to be proved: the catalogs' classes, the policy's rules, and whose each key is."""

    toolbox: Toolbox
    rules: Sequence[Rule] = ()
    agents: Mapping[str, Agent] = {}
    # Each agent that an exception excuses from a rule, with that rule's name.
    excused: Collection[tuple[str, str]] = ()
    # The folder that holds the artifacts, where servers start.
    root: Path = Path()
