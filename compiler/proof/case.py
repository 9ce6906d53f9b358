"""The unit of the proof: one surface under one role, however many agents share it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..model.findings import Location, Severity
from ..model.roles import Agent, Role
from ..model.surface import ALLOWLIST, GATEWAY, Names, Surface

# `rolled-back` bytes may differ from today's grants. For `unmanaged` ones there is no policy to differ from.
Stance = Literal["current", "rolled-back", "unmanaged"]


class Subject(NamedTuple):
    """`place` says where one of the agent's files is to be found, and at which line."""

    agent: Agent
    surface: Surface
    place: Callable[[str, int | None], Location]
    stance: Stance = "current"


@dataclass(frozen=True, eq=False)
class Case:
    """`held` and `helped` are what the allowlist and the helper card admit, by policy name."""

    role: Role
    helper: Role | None
    runtime: str
    surface: Surface
    stance: Stance
    held: Names
    helped: Names

    @property
    def main_file(self) -> str:
        return GATEWAY if self.runtime == "mcp" else ALLOWLIST


class Breach(NamedTuple):
    """A rule broken by a case. The message continues a sentence that starts with the agent's name.

    It points `at` a policy line if there is one, else at the agent's own `file`, else at the agent's line.
    """

    message: str
    help: str | None = None
    tool: str | None = None
    at: Location | None = None
    file: str | None = None
    line: int | None = None
    path: tuple[str, ...] = ()
    related: tuple[tuple[str, Location], ...] = ()
    severity: Severity = "error"
    dated: bool = False
    exempt: Names = frozenset()
