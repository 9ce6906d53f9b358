"""A host's own rules on commands, paths and the web, and what the host says to one call."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from .findings import Location

# `use` is a call of a server's tool, whose target is `SERVER/TOOL`.
Deed = Literal["run", "read", "write", "fetch", "use"]
Ruling = Literal["allow", "ask", "deny"]
# The pattern of a rule that is about every command, path or host.
ANY = "*"


class Flaw(NamedTuple):
    """Why a host does not read a rule as its author meant it, and what to do about that.

    With `whole_file`, the host skips the file, and that is the place of the cause.
    """

    cause: str
    fix: str
    whole_file: Location | None = None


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


class Verdict(NamedTuple):
    """`reason` is a clause such as "`Bash(git:*)` allows it". `at` is the setting that decides."""

    decision: Ruling
    reason: str
    at: Location | None = None


class Switch(NamedTuple):
    """A setting that is not a rule, such as a mode or a hook."""

    text: str
    at: Location


class Native(Protocol):
    """What a host's `read` gives as `Permissions.native`. No file is read until it is asked."""

    @property
    def rules(self) -> Sequence[NativeRule]: ...

    @property
    def bypass(self) -> Switch | None:
        """The mode in which the host asks nobody, if it is on."""
        ...

    def verdict(self, does: Deed, target: str) -> Verdict:
        """What the host says to a line, a path, a URL or a server's tool, with no hook run.

        A path starts from the folder, `~/` or `/`. Where the host's answer is not known, it is `ask`.
        """
        ...

    def seals(self, does: Deed, target: str) -> bool:
        """Whether its sandbox keeps every program from that path or URL."""
        ...

    def tool(self, does: Deed, target: str) -> str:
        """The host's name for the tool that makes such a call."""
        ...

    def hooks(self, tool: str) -> Sequence[Switch]:
        """The user's hooks that run before that tool, and so might stop a call."""
        ...
