"""What amac asks about a team file: a runtime's own list of agents, which a policy builds on."""

from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, Protocol

from ..deploy.layout import Body, Layout
from ..model.findings import Finding, Severity
from ..model.surface import Surface
from ..model.team import Team


class FileKind(NamedTuple):
    """A JSON file that `validate` knows. One with a key that matches `keys` is taken for it."""

    keys: bytes
    check: Callable[[Path, bytes, list[Finding]], None]


class Departure(NamedTuple):
    """A way in which a new policy differs from what an agent had."""

    agent: str
    tool: str
    gained: bool
    reason: str


class TeamDraft(NamedTuple):
    """The files that `init` is to write. `departures` is given each agent's surface under them."""

    files: Mapping[Path, bytes]
    agents: list[str]
    notes: list[str]
    departures: Callable[[Mapping[str, Surface]], list[Departure]]


class TeamFile(Protocol):
    # The file's usual name, and the variable that names it on a machine where the team runs.
    name: str
    variable: str
    # Which roles the members have when there is no policy, in words.
    usual_roles: str
    # The team file and the files in its members' bodies, by the names that `validate --kind` takes.
    kinds: Mapping[str, FileKind]

    def is_runtime_here(self) -> bool:
        """Whether the user has the team's runtime. Nobody else is told of a team file."""
        ...

    def load(
        self, data: bytes, file: str, findings: list[Finding], bom: Severity = "warning"
    ) -> Team:
        """Raises its errors, and adds its warnings to `findings`. `bom` rates a byte order mark."""
        ...

    def audit(self, path: Path, base: Path) -> Iterable[Finding]:
        """Findings about the file as it lies on disk."""
        ...

    def draft(self, layout: Layout, bodies: Mapping[str, Body], policy_file: Path) -> TeamDraft:
        """A policy that keeps what the bodies have, or a starter if none is there."""
        ...

    def retiring(self, name: str, cards: Collection[Path], layout: Layout) -> list[str]:
        """What the user must still do about an agent that has left, given the cards that it had."""
        ...
