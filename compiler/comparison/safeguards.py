"""The two sides of a comparison of policies."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..model.catalog import Toolbox
from ..model.policy import Policy
from ..model.roles import Agent, Rule
from ..model.weakening import ToolMatch
from ..policy.tests import Test


class Safeguards(NamedTuple):
    """A policy at one time, as written and as resolved."""

    policy: Policy
    toolbox: Toolbox
    agents: Mapping[str, Agent]
    rules: Sequence[Rule]
    tests: Sequence[Test]


class Sides(NamedTuple):
    """`successors` has, for each old agent, the new ones that are held to its safeguards."""

    old: Safeguards
    new: Safeguards
    tools: ToolMatch
    successors: Mapping[str, Sequence[Agent]]

    def later_names(self, name: str) -> list[str]:
        """What an old agent, or an old `AGENT/HELPER`, is called now."""
        agent, slash, helper = name.partition("/")
        return [f"{each.name}{slash}{helper}" for each in self.successors.get(agent, ())]

    @property
    def pairs(self) -> list[tuple[Agent, Agent]]:
        return [
            (was, now) for name, was in self.old.agents.items() for now in self.successors[name]
        ]
