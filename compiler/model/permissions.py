"""What an agent may do on a host: the value that a host's `write` takes and its `read` gives."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .boundaries import Boundary, Hook, Sandbox
from .findings import Finding, Location
from .server import Server

Decision = Literal["allow", "ask", "deny"]
# Who holds a rule: the host by its own settings, or amac's gateway.
Enforcer = Literal["host", "gateway"]
# Whose a file is. A `parent` file lies in a folder above the project, and a `managed` one is an
# administrator's.
Scope = Literal["managed", "project", "parent", "user"]


class Permission(NamedTuple):
    """One rule: whether the agent may use a tool.

    With a `server`, `tool` is that server's own name for a tool, in which `*` is any text. Without
    one, it is a policy's name for a tool or a kind, such as `host/shell`, and `names` are the host's
    tools that it stands for. `allow` means that nothing holds the tool back; the host may still prompt.
    """

    decision: Decision
    tool: str
    server: str | None = None
    names: tuple[str, ...] = ()
    enforced_by: Enforcer = "host"


def matches(pattern: str, name: str) -> bool:
    """Whether a name fits a pattern in which `*` is any text, and nothing else is special."""
    return fnmatchcase(name, re.sub(r"[?\[]", r"[\g<0>]", pattern))


class ServerEntry(NamedTuple):
    """A server in a host's config.

    `write` takes only a `name` and the `settings` of a local server, whose `env` names the
    variables to pass on.

    `settings` say how it starts, in a catalog's notation, with any secret still written out.
    `written` is the entry as it stands in `file`, under the nested keys `key`.
    """

    name: str
    settings: Server
    written: Any = None
    file: Path = Path()
    key: tuple[str, ...] = ()
    scope: Scope = "project"
    # The only tools that the entry lets through, if it has such a list.
    only: frozenset[str] | None = None
    # Its working folder, if the entry names one.
    folder: str | None = None
    is_off: bool = False
    # Why the gateway could not start it as the host does, and the keys that `settings` leave out.
    obstacle: str | None = None
    other_keys: tuple[str, ...] = ()


class Gap(NamedTuple):
    """A setting that keeps some rules from holding. It matters to an agent that relies on one.

    `denials` and `questions` are the tools whose `deny` or `ask` it undoes. One that `answers_gateway`
    undoes the gateway's questions too. One that `is_total` makes the host skip a project's file,
    which matters to every agent. One that `undoes_guard` or `undoes_sandbox` matters to an agent
    that has one.
    """

    finding: Finding
    denials: frozenset[str] = frozenset()
    questions: frozenset[str] = frozenset()
    answers_gateway: bool = False
    is_total: bool = False
    undoes_guard: bool = False
    undoes_sandbox: bool = False


class ServerBlock(NamedTuple):
    """A list in a host's settings that keeps servers from the agent, whichever file has them.

    It blocks the servers that it `names`, or with `is_allowlist` all others.
    """

    key: str
    names: frozenset[str]
    is_allowlist: bool
    at: Location

    def blocks(self, server: str) -> bool:
        return (server in self.names) != self.is_allowlist


@dataclass(frozen=True)
class Permissions:
    """An agent's rules and servers, and those of each helper that it may start.

    `write` takes the `boundaries`, and `read` gives what holds them, the `hook` and the `sandbox`.
    Only `read` gives the last four. `lets_through` has a clause for each case in which those two
    do not hold. `unreadable` has a finding for each file that could not be read, and so could hold
    anything.
    """

    rules: tuple[Permission, ...] = ()
    servers: tuple[ServerEntry, ...] = ()
    helpers: Mapping[str, "Permissions"] = field(default_factory=dict)
    boundaries: tuple[Boundary, ...] = ()
    hook: Hook | None = None
    sandbox: Sandbox | None = None
    lets_through: tuple[str, ...] = ()
    blocks: tuple[ServerBlock, ...] = ()
    gaps: tuple[Gap, ...] = ()
    unreadable: tuple[Finding, ...] = ()

    def tools(self, decision: Decision) -> list[str]:
        """The tools and kinds with this decision, leaving out servers' tools."""
        own = [rule for rule in self.rules if rule.server is None]
        return [rule.tool for rule in own if rule.decision == decision]
