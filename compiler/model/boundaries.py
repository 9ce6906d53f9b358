"""A role's statements on files, the web and commands, and what holds them on a host."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from .host_tools import SHELL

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
    `unread` are the shells that it can refuse whole, and whose lines it cannot read.
    """

    command: tuple[str, ...]
    kinds: frozenset[str] = frozenset()
    sees_helpers: bool = False
    unseen: tuple[tuple[str, str], ...] = ()
    unread: tuple[str, ...] = ()


class Sandbox(NamedTuple):
    """What no program that a host starts can get round.

    `write` takes only `also_writable`, such as caches. From `read`, `sealed` has what the host's
    settings really seal, in a policy's syntax. Its `files.write` leaves out the temporary folder.
    With `holds_missing` off, a program can create a read-only path that is not there.
    """

    sealed: tuple[Boundary, ...] = ()
    also_writable: tuple[str, ...] = ()
    holds_missing: bool = True


class Guarding(NamedTuple):
    """What holds an agent's boundaries on one host, or with no `host` at the gateway.

    `binds_servers` says that calls of servers are judged by their marks. `compiled_hook` and
    `compiled_sandbox` are what the policy compiles to, and so show what the files have lost.
    """

    host: str | None
    hook: Hook | None = None
    sandbox: Sandbox | None = None
    binds_servers: bool = False
    lets_through: tuple[str, ...] = ()
    compiled_hook: Hook | None = None
    compiled_sandbox: Sandbox | None = None

    @property
    def sealed(self) -> tuple[Boundary, ...]:
        return self.sandbox.sealed if self.sandbox else ()

    def sees(self, kind: str) -> bool:
        """Whether every call of a kind of tool comes to the guard."""
        if self.hook is None or kind not in self.hook.kinds:
            return False
        return all(its_kind != kind for its_kind, _ in self.hook.unseen)

    def judges(self, kind: str) -> bool:
        """Whether it can also tell what each of them does."""
        return self.sees(kind) and not (kind == SHELL and self.hook and self.hook.unread)


class Guard(NamedTuple):
    """What an agent's guard.json says, and what holds that on each host.

    `body` is the way to its folder from the one that holds the artifacts. `data` is the file.
    """

    data: bytes
    body: str
    boundaries: tuple[Boundary, ...]
    hosts: tuple[Guarding, ...]


def patterns_under(key: BoundaryKey, boundaries: Iterable[Boundary]) -> list[str]:
    """The patterns of all the lists with that key."""
    return [pattern for each in boundaries if each.key == key for pattern in each.patterns]
