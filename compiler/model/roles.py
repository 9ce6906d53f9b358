"""Roles, agents and rules once every name has been looked up."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple, get_args

from .boundaries import Boundary, BoundaryKey
from .catalog import Toolbox, Word
from .findings import Location
from .host_tools import SHELL, WRITE, with_shell
from .limits import NO_TERMS, Limit, Terms, is_declared
from .policy import AgentSpec, Cap, ExceptionSpec, RuleKind, RuleSpec, Skill, Words

# The built-in profiles. Each has a built-in role of the same name.
DEFAULT_PROFILE = "subagente"
LEADER_PROFILE = "lider"


class Statement(NamedTuple):
    """One selector under one key of one role, with the tools that it covers.

    It is `portable` if it speaks of a kind of host tool, and so fits every runtime.
    """

    role: str
    key: str
    selector: str
    at: Location
    tools: frozenset[str]
    built_in: bool
    portable: bool = False

    @property
    def exact(self) -> bool:
        return self.selector in self.tools


class LimitStatement(NamedTuple):
    """One entry of `limits`: each of its conditions, for each of its arguments."""

    tools: frozenset[str]
    arguments: Words
    limits: tuple[Limit, ...]
    at: Location
    selectors: Words = ()


class BoundaryStatement(NamedTuple):
    """One list under `files`, `web` or `commands`, as one role writes it."""

    key: BoundaryKey
    patterns: Words
    at: Location


class Group(NamedTuple):
    line: str
    tools: frozenset[str]
    statement: Statement


# Compared by identity: a role is resolved once, and all its agents share that value.
@dataclass(frozen=True, eq=False)
class Role:
    """`grants` holds what is left after the denials."""

    name: str
    profile: str
    cap: int
    at: Location | None = None
    cap_at: Location | None = None
    built_in: bool = False
    grants: Mapping[str, Statement] = field(default_factory=dict)
    denies: Mapping[str, Statement] = field(default_factory=dict)
    privileged: frozenset[str] = frozenset()
    direct: Mapping[str, Statement] = field(default_factory=dict)
    groups: Mapping[str, Group] = field(default_factory=dict)
    skills: Mapping[str, Skill] = field(default_factory=dict)
    # The most tokens that may go on listing its on-demand tools in full.
    listing_tokens: Cap | None = None
    asks: Mapping[str, Statement] = field(default_factory=dict)
    limits: tuple[LimitStatement, ...] = ()
    boundary_statements: tuple[BoundaryStatement, ...] = ()
    # The value of each other key, which is read with that key's `of`.
    values: Mapping[str, Any] = field(default_factory=dict)
    # In one agent's copy of the role: the grants that an exception adds, the excuses by the names
    # of their rules, and the last day of each tool that it has only by either.
    excepted: Mapping[str, ExceptionSpec] = field(default_factory=dict)
    excuses: Mapping[str, ExceptionSpec] = field(default_factory=dict)
    last_days: Mapping[str, date] = field(default_factory=dict)

    @cached_property
    def boundaries(self) -> tuple[Boundary, ...]:
        """Its `files`, `web` and `commands`, with its parents', in an order that theirs does not change.

        It has `commands.otherwise` exactly if it has `commands`.
        """
        boundaries = []
        for key in get_args(BoundaryKey):
            statements = [each for each in self.boundary_statements if each.key == key]
            lists = [{word.text for word in each.patterns} for each in statements]
            if key not in ("files.read", "files.write", "web"):
                joined = set().union(*lists)
                if key == "commands.otherwise" and "deny" in joined:
                    joined = {"deny"}
                lists = [joined] if joined else []
            boundaries += sorted({Boundary(key, tuple(sorted(texts))) for texts in lists})
        return tuple(boundaries)

    @property
    def can_write(self) -> bool:
        """Whether it leaves an agent one of its host's own ways to change a file."""
        return not {SHELL, WRITE} <= self.denies.keys()

    def boundary_at(self, key: str, pattern: str = "") -> Location | None:
        """The policy's line for a pattern under a key such as `files.hidden`, or else for the key.

        `pattern` may also be a whole list, as an `Answer` gives it.
        """
        statements = [each for each in self.boundary_statements if each.key == key]
        for statement in statements:
            texts = sorted({word.text for word in statement.patterns})
            if len(texts) != 1 and pattern == (", ".join(texts) or "[]"):
                return statement.at
        words = (word for each in statements for word in each.patterns if word.text == pattern)
        places = [*(word.at for word in words), *(each.at for each in statements)]
        return places[0] if places else None

    @cached_property
    def tools_with_terms(self) -> frozenset[str]:
        limited = (statement.tools for statement in self.limits)
        return frozenset().union(self.asks, self.last_days, *limited)

    def terms(self, tool: str, toolbox: Toolbox) -> Terms:
        """The conditions on a tool. A limit applies only to the arguments that the tool declares."""
        if tool not in self.tools_with_terms:
            return NO_TERMS
        declared = toolbox.tools[tool].arguments if tool in toolbox.tools else None
        statements = [statement for statement in self.limits if tool in statement.tools]
        limits = {limit for statement in statements for limit in statement.limits}
        if declared is not None:
            limits = {limit for limit in limits if is_declared(limit.argument, declared)}
        return Terms(
            limits=tuple(sorted(limits)),
            arguments=declared if statements else None,
            asks=tool in self.asks,
            until=self.last_days.get(tool),
        )

    def granted_by(self, exception: ExceptionSpec) -> list[str]:
        tools = [tool for tool, each in self.excepted.items() if each is exception]
        return sorted(tool for tool in tools if tool in self.grants)

    def by_server(self, toolbox: Toolbox) -> dict[str, list[str]]:
        """The granted tools of each server, by its catalog's name."""
        grouped: dict[str, list[str]] = {}
        for name in sorted(self.grants):
            tool = toolbox.tools[name]
            if tool.on_server:
                grouped.setdefault(tool.catalog, []).append(name)
        return dict(sorted(grouped.items()))


class Site(NamedTuple):
    """An agent's body, and patterns for the project's files that hold its rules.

    Both start at the folder that holds the artifacts. A team member's body is not known here.
    """

    body: str | None = None
    own: tuple[str, ...] = ()


@dataclass(frozen=True)
class Agent:
    name: str
    role: Role
    runtime: str
    at: Location
    member: bool = False
    key_env: str = ""
    helper: Role | None = None
    # The role of each of its host's subagents that the policy names.
    helpers: Mapping[str, Role] = field(default_factory=dict, hash=False)
    body: str | None = None
    site: Site = field(default_factory=Site)
    hosts: tuple[str, ...] = ()
    portable: bool = False
    # The policy's `mode` for it. Its runtime repeats that in `uncapped_mode` if no cap holds there.
    mode: str | None = None
    uncapped_mode: str | None = None
    written: AgentSpec | None = None

    @property
    def host(self) -> str | None:
        return self.hosts[0] if self.hosts else None

    @property
    def roles(self) -> list[Role]:
        """Its own and its helpers'."""
        return [self.role, *filter(None, [self.helper]), *self.helpers.values()]

    @property
    def subagents(self) -> "dict[str, Agent]":
        """Each of its `helpers` by name, as an agent that is called `AGENT/HELPER`."""
        return {
            name: replace(self, name=f"{self.name}/{name}", role=role, helpers={})
            for name, role in self.helpers.items()
        }

    def setting_at(self, key: str) -> Location:
        """Where the policy gives one of the agent's settings, or else the agent itself."""
        if key == "helpers" and self.written and self.written.helpers:
            return self.written.helpers[0][0].at
        word: Word | None = getattr(self.written, key, None)
        return word.at if word else self.at


def with_subagents(agents: Iterable[Agent]) -> dict[str, Agent]:
    """Each agent and each of its `helpers`, by the name that rules, tests and `explain` use."""
    return {each.name: each for agent in agents for each in (agent, *agent.subagents.values())}


# Compared by identity, since its sets can be large.
@dataclass(frozen=True, eq=False)
class Rule:
    """A policy's own rule, which binds whoever is not exempt.

    `matched` has the tools that each of its entries names.
    """

    name: str
    at: Location
    kind: RuleKind
    matched: tuple[frozenset[str], ...]
    written: RuleSpec
    exempt_agents: frozenset[str] = frozenset()
    exempt_roles: frozenset[str] = frozenset()

    @cached_property
    def entries(self) -> tuple[frozenset[str], ...]:
        """Each entry's tools, with a shell if one could do their work."""
        return tuple(map(with_shell, self.matched))

    @property
    def most(self) -> int:
        """How many of the entries an agent may reach."""
        if self.kind == "separate":
            return 1
        return len(self.entries) - 1

    def binds(self, agent: Agent) -> bool:
        return agent.name not in self.exempt_agents and agent.role.name not in self.exempt_roles
