"""What amac has to tell the user, and the two ways in which a command can stop."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]


class Location(NamedTuple):
    """A place in a file. Lines and columns count from 1; `source` is the line's text, where it may be shown."""

    file: str
    line: int | None = None
    column: int | None = None
    width: int = 1
    source: str | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True)
class Finding:
    """One problem. An error fails the command; a warning does so only under `--strict`."""

    rule: str
    message: str
    at: Location | None = None
    help: str | None = None
    severity: Severity = "error"
    agent: str | None = None
    tool: str | None = None
    path: tuple[str, ...] = ()
    related: tuple[tuple[str, Location], ...] = ()

    @property
    def file(self) -> str | None:
        return self.at.file if self.at else None

    @property
    def line(self) -> int | None:
        return self.at.line if self.at else None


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
        super().__init__(Finding("cannot-run", message, help=help))
