"""What amac has to tell the user, and the two ways in which a command can stop."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from . import ids
from .ids import RuleId
from .words import quote

Severity = Literal["error", "warning"]
# `use` is a call of a server's tool, whose target is `SERVER/TOOL`.
Deed = Literal["run", "read", "write", "fetch", "use"]

# Stand-ins for two folders: amac's own data, and whichever agent's artifact a finding is about.
BUILT_IN = "<built-in>/"
ARTIFACT = "<artifact>/"
# In a path that does not start at the agent, where its name will go.
THE_AGENT = "<agent>"


class Location(NamedTuple):
    """A place in a file. Lines and columns count from 1.

    `source` is the line's text, where it may be shown.
    """

    file: str
    line: int | None = None
    column: int | None = None
    width: int = 1
    source: str | None = None

    def __str__(self) -> str:
        if self.line:
            return f"{self.file}:{self.line}"
        return self.file


def in_artifact(file: str, line: int | None = None) -> Location:
    """A place in one of an agent's own files, wherever those turn out to lie."""
    return Location(file=ARTIFACT + file, line=line)


def editable(at: Location | None) -> Location | None:
    """The place, unless it is in a built-in file, which the user cannot change."""
    if at is None or at.file.startswith(BUILT_IN):
        return None
    return at


class Witness(NamedTuple):
    """A call that gets past one of a host's own rules.

    With `is_asked`, the host asks a person where the rule says to refuse. `instead_of` is the call
    that the host does stop, and `after` one that comes first.
    """

    does: Deed
    target: str
    is_asked: bool = False
    instead_of: "Witness | None" = None
    after: "Witness | None" = None

    def as_data(self) -> dict[str, object]:
        others = {"instead_of": self.instead_of, "after": self.after}
        return self._asdict() | {key: call and call.as_data() for key, call in others.items()}


@dataclass(frozen=True)
class Finding:
    """One problem. An error fails the command; a warning does so only under `--strict`.

    Work is shared between agents, so a finding can be made before its agent is known. Its message
    then continues a sentence that starts with the agent's name, such as "has no allowlist".
    """

    rule: RuleId
    message: str
    at: Location | None = None
    help: str | None = None
    severity: Severity = "error"
    agent: str | None = None
    tool: str | None = None
    path: tuple[str, ...] = ()
    related: tuple[tuple[str, Location], ...] = ()
    # The name of the policy's own rule that it breaks.
    policy_rule: str | None = None
    notes: tuple[str, ...] = ()
    witness: Witness | None = None

    @property
    def file(self) -> str | None:
        return self.at.file if self.at else None

    @property
    def line(self) -> int | None:
        return self.at.line if self.at else None

    def about(self, agent: str) -> "Finding":
        """The same finding, with the agent's name at the start of its sentence."""
        return replace(self, message=f"{quote(agent)} {self.message}", agent=agent)

    def without_source(self) -> "Finding":
        """The same finding, for a file whose lines may hold secrets."""
        return replace(self, at=self.at and self.at._replace(source=None), related=())


def has_errors(findings: Iterable[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


class AmacError(Exception):
    """Stops a command, with the findings that say why."""

    exit_code = 1

    def __init__(self, *findings: Finding) -> None:
        super().__init__("; ".join(finding.message for finding in findings))
        self.findings = findings


class BadInput(AmacError):
    """A file is wrong."""


class CannotRun(AmacError):
    """The command was used wrongly, or the machine is in the way."""

    exit_code = 2

    def __init__(self, message: str, help: str | None = None) -> None:
        super().__init__(Finding(rule=ids.CANNOT_RUN, message=message, help=help))
