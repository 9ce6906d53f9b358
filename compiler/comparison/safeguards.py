"""The two sides of a review, and what it finds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..model.catalog import Toolbox
from ..model.findings import Location
from ..model.policy import Policy
from ..model.roles import Agent, Rule
from ..policy.tests import Test


class Safeguards(NamedTuple):
    """A policy at one time, as written and as resolved."""

    policy: Policy
    toolbox: Toolbox
    agents: Mapping[str, Agent]
    rules: Sequence[Rule]
    tests: Sequence[Test]
    has_linked_folder: bool = False


class Weakening(NamedTuple):
    """`kind` is the key that was loosened, such as `deny`. `at` is a line of the new side, if any."""

    kind: str
    message: str
    at: Location | None = None
    agents: tuple[str, ...] = ()
