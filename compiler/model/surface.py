"""What an agent can really do, as its runtime reads that from the agent's files."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from .boundaries import Guard
from .findings import Finding
from .host_tools import DONE_BY_A_SHELL
from .limits import NO_TERMS, Terms
from .server import Server

Names = frozenset[str]

# An agent's files by name, with CRLF read as LF. Every runtime pins skills in the same one.
Files = Mapping[str, bytes]
SKILLS = "skills.json"

# The `mode` that JSON reports for an agent that starts as compiled, on any runtime.
USUAL_MODE = "ama"

# An `activatable` or `searchable` tool becomes direct on request. A `dormant` one cannot be called
# as things stand, but nothing keeps it out: it may be hidden, switched off or not installed yet.
# A `host` tool is one of the host's own, beside those that amac gives.
Exposure = Literal["direct", "on_demand", "activatable", "searchable", "dormant", "host"]


class Access(NamedTuple):
    """One way in which an agent gets at one tool. A tool can have several.

    `tool` is the policy's name for it and `name` the runtime's. `through` is the tool that calls
    it or switches it on. `calls` is a server of the surface, and that server's name for the tool.
    `added_by` is whatever gives it to the agent regardless of the role. For a call to go through,
    `terms` must hold. `reaches` are tools whose work it can do for this agent, beyond what the catalogs say.
    `host` is the program whose own tool it is.
    """

    tool: str
    name: str
    exposure: Exposure
    through: str | None = None
    on_server: bool = False
    calls: tuple[str, str] | None = None
    added_by: str | None = None
    terms: Terms = NO_TERMS
    reaches: tuple[str, ...] = ()
    host: str | None = None

    def asking(self) -> "Access":
        """The same, if a person must agree to each call. No other tool's work is then counted."""
        return self._replace(terms=self.terms._replace(asks=True), reaches=())


class Helper(NamedTuple):
    """The tools on an agent's helper card, by the policy's names and by the runtime's.

    `stranded` are those of `tools` that its parent can call and it cannot, each with the tool that
    it lacks for that. `terms` and `guard` bind it beyond its parent's; `terms` include the parent's.
    """

    tools: Names
    names: Names
    file: str
    stranded: frozenset[tuple[str, str]] = frozenset()
    terms: tuple[tuple[str, Terms], ...] = ()
    guard: Guard | None = None


class Spawning(NamedTuple):
    """What an agent can start with `tool`: its helper, and maybe the team and other cards."""

    tool: str
    helper: Helper | None = None
    team: bool = False
    other_tools: Names = frozenset()


class ServerUse(NamedTuple):
    """A server as one agent starts it.

    `written` is its entry in `file`, and `settings` what that means, in a catalog's notation.
    `catalog` is the one that describes the server, which need not have the entry's name.
    """

    name: str
    catalog: str | None
    written: Server
    settings: Server
    file: str


@dataclass(frozen=True)
class Tokens:
    """What an agent's server tools add to each request.

    `all_direct` is the same tools, all direct, which users of the runtime call `baseline`. The size
    of `unsized` of them was guessed. Where versions of a runtime differ, `by_version` has each
    one's estimate, and `estimated` is the first. `why_more` says why that is above `all_direct`.
    """

    estimated: int
    all_direct: int
    unsized: int
    baseline: str = "with every tool direct"
    by_version: Mapping[str, int] = field(default_factory=dict, compare=False)
    why_more: str | None = None


class Cause(NamedTuple):
    """Why a granted tool cannot be called, and what to do about it."""

    reason: str
    help: str


@dataclass(frozen=True)
class Surface:
    """A list of accesses, what the agent can spawn, and the problems seen on the way.

    `starts` says whether the runtime would start as it was compiled to. `mode` and `profile` are
    None for a runtime that has no such thing. `needs` pairs a tool with a skill that calls it.
    """

    accesses: frozenset[Access] = frozenset()
    spawning: Spawning | None = None
    findings: tuple[Finding, ...] = ()
    starts: bool = True
    mode: str | None = None
    profile: str | None = None
    hidden: Names = frozenset()
    needs: tuple[tuple[str, str], ...] = ()
    # Tools that the agent is allowed, and that their server does not list.
    gone: Names = frozenset()
    # Granted tools that it is not given, since they would have nothing to do.
    spared: Names = frozenset()
    # False for files that an earlier release wrote, which keep a tool past its exception's last day.
    ends_exceptions: bool = True
    # The budget for listing on-demand tools in full, and what amac adds to the system prompt.
    listing_tokens: int | None = None
    prompt: str = ""
    # The programs that run the agent and bring tools of their own, and whether that is not known.
    hosts: tuple[str, ...] = ()
    has_unknown_host: bool = False
    # Its rules on files, the web and commands, and the kinds whose work they leave a shell to do.
    guard: Guard | None = None
    shell_work: Names = DONE_BY_A_SHELL
    # Each subagent of its host to which the policy gives a role, by name.
    subagents: tuple[tuple[str, "Surface"], ...] = ()
    # Agents whose tools are the same still have their own keys and stores.
    servers: tuple[ServerUse, ...] = field(default=(), compare=False)
    # Where the files fall short of the agent's role in ways that only its runtime can tell, and why
    # granted tools cannot be called. Both follow from the role and the fields above.
    shortfalls: tuple[Finding, ...] = field(default=(), compare=False)
    causes: Mapping[str, Cause] = field(default_factory=dict, compare=False)

    @property
    def reported_mode(self) -> str | None:
        """The value of `mode` in JSON, which a runtime without modes has too."""
        if self.mode is None and self.starts:
            return USUAL_MODE
        return self.mode

    @property
    def helper(self) -> Helper | None:
        return self.spawning.helper if self.spawning else None

    # By the policy's names.

    @cached_property
    def by_tool(self) -> Mapping[str, list[Access]]:
        """Each tool's accesses, the most immediate first."""
        found: dict[str, list[Access]] = {}
        for access in sorted(self.accesses, key=_immediacy):
            found.setdefault(access.tool, []).append(access)
        return found

    @cached_property
    def held(self) -> Names:
        return frozenset(self.by_tool)

    @cached_property
    def callable_tools(self) -> Names:
        return frozenset(access.tool for access in self.accesses if access.exposure != "dormant")

    @cached_property
    def added(self) -> Names:
        return frozenset(access.tool for access in self.accesses if access.added_by)

    @cached_property
    def asked(self) -> Names:
        """The tools that a person must agree to, by whichever access they are called."""
        asking = {access.tool for access in self.accesses if access.terms.asks}
        return frozenset(
            tool for tool in asking if all(each.terms.asks for each in self.by_tool[tool])
        )

    @property
    def helper_tools(self) -> Names:
        return self.helper.tools if self.helper else frozenset()

    def tools_named(self, names: Iterable[str]) -> Names:
        """The policy's names for some of the runtime's."""
        return frozenset(self.policy_names.get(name, name) for name in names)

    # By the runtime's names.

    @cached_property
    def policy_names(self) -> Mapping[str, str]:
        return {access.name: access.tool for access in self.accesses}

    def names(self, *exposures: Exposure) -> Names:
        return frozenset(access.name for access in self.accesses if access.exposure in exposures)

    @cached_property
    def direct(self) -> Names:
        return self.names("direct")

    @cached_property
    def on_demand(self) -> Names:
        return self.names("on_demand")

    @cached_property
    def activatable(self) -> Names:
        return self.names("activatable")

    @cached_property
    def searchable(self) -> Names:
        return self.names("searchable")

    @cached_property
    def callable(self) -> Names:
        return self.names("direct", "on_demand", "activatable", "searchable")

    @cached_property
    def served(self) -> Names:
        return frozenset(access.name for access in self.accesses if access.on_server)

    @cached_property
    def capped(self) -> Names:
        """The tools that count against the cap."""
        return self.direct & self.served


_IMMEDIACY = {
    "direct": 0,
    "on_demand": 1,
    "activatable": 2,
    "searchable": 3,
    "host": 4,
    "dormant": 5,
}


def _immediacy(access: Access) -> tuple[int, str]:
    return _IMMEDIACY[access.exposure], access.name
