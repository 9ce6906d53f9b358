"""A host's own rules on commands, paths and the web, and what the host says to one call."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from .findings import Deed, Finding, Location

Ruling = Literal["allow", "ask", "deny"]
# The pattern of a rule that is about every command, path or host.
ANY = "*"


class Flaw(NamedTuple):
    """Why a host does not read a rule or a file as its author meant it, and what to do."""

    cause: str
    fix: str


class SkippedFile(NamedTuple):
    """A file of the project's that a host does not load. `at` is the place of the cause."""

    at: Location
    flaw: Flaw
    has_hooks: bool = False


class NativeRule(NamedTuple):
    """One rule, whose `text` is as the host's file has it.

    `pattern` is what its author meant, even if it has a `flaw`. A path or a host is written as in a
    policy. A command is the start of a line, in which `*` is any text; with `is_exact` it is the
    whole line. `pattern` is None for a rule that cannot be put so, such as a regular expression.
    """

    decision: Ruling
    does: Deed
    pattern: str | None
    text: str
    at: Location
    is_exact: bool = False
    flaw: Flaw | None = None
    # Whether it is in the repository, and not the user's or an administrator's.
    is_projects: bool = True

    @property
    def protects(self) -> bool:
        return self.decision != "allow"


class Verdict(NamedTuple):
    """`reason` is a clause such as "`Bash(git:*)` allows it". `at` is the setting that decides."""

    decision: Ruling
    reason: str
    at: Location | None = None


class Switch(NamedTuple):
    """A setting that is not a rule, such as a mode or a hook."""

    text: str
    at: Location


class Unasked(NamedTuple):
    """`can` has a phrase for each of `runs`, `reads`, `writes`, `fetches` and `servers`."""

    host: str
    files: Sequence[str]
    can: dict[str, str]


class Native(ABC):
    """One host's rules in one folder. A host's package has a module `native` with a `Rules` class.

    `files` are the project's own, and are empty if the project does not use the host. `rules` has
    those of `skipped` files too. `bypass` is a mode in which the host asks nobody. `unreadable` has
    a finding for each file that amac cannot make sense of, and `notes` what else the user should know.
    """

    files: Sequence[str] = ()
    rules: Sequence[NativeRule] = ()
    skipped: Sequence[SkippedFile] = ()
    bypass: Switch | None = None
    unreadable: Sequence[Finding] = ()
    notes: Sequence[str] = ()

    @abstractmethod
    def verdict(self, does: Deed, target: str) -> Verdict:
        """What the host says to a line, a path, a URL or a server's tool, with no hook run.

        A path starts from the folder, `~/` or `/`. Where the host's answer is not known, it is `ask`.
        """

    @abstractmethod
    def hooks(self, does: Deed, target: str) -> Sequence[Switch]:
        """The user's hooks that run before such a call, and so might stop it."""

    def seals(self, does: Deed, target: str) -> bool:
        """Whether a sandbox may keep programs from that path or URL."""
        return False

    def subagents(self) -> Mapping[str, frozenset[str]]:
        """The kinds of tool, such as `host/shell`, that each of the project's subagents lacks."""
        return {}

    def is_skipped(self, rule: NativeRule) -> bool:
        return any(each.at.file == rule.at.file for each in self.skipped)
