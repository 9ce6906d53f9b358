"""A role's statements on files, the web and commands, and what holds them on a host."""

from typing import Literal, NamedTuple

BoundaryKey = Literal[
    "files.hidden",
    "files.read_only",
    "files.read",
    "files.write",
    "web",
    "commands.allow",
    "commands.trusted",
    "commands.ask",
    "commands.deny",
    "commands.otherwise",
    # The files that hold the agent's own rules, which it may change only if a person agrees.
    "own",
]


class Boundary(NamedTuple):
    """One key's patterns, as a policy writes them.

    `files.read`, `files.write` and `web` come once for each role that sets them, and all must hold.
    """

    key: BoundaryKey
    patterns: tuple[str, ...]


class Hook(NamedTuple):
    """The guard, as a host starts it before a tool call.

    `command` is `amac guard ARTIFACT --host NAME`, where ARTIFACT starts from the body unless it is
    absolute. `write` takes only that. From `read`, `kinds` are the kinds of tool whose calls the
    guard judges, and `unseen` pairs a kind with each tool of it that is left on and is not judged.
    """

    command: tuple[str, ...]
    kinds: frozenset[str] = frozenset()
    sees_helpers: bool = False
    unseen: tuple[tuple[str, str], ...] = ()


class Sandbox(NamedTuple):
    """What no program that a host starts can get round.

    `write` takes only `also_writable`, such as caches. From `read`, `sealed` has what the host's
    settings really seal, in a policy's syntax. Its `files.write` leaves out the temporary folder.
    """

    sealed: tuple[Boundary, ...] = ()
    also_writable: tuple[str, ...] = ()
