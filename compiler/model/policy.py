"""A policy as it was written, before any name in it is looked up."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .catalog import Word
from .findings import Location
from .words import listing, quote

Words = tuple[Word, ...]


class Cap(NamedTuple):
    most: int
    at: Location


class ProfileSpec(NamedTuple):
    cap: Cap | None
    privileged: bool | None
    at: Location


class RoleSpec(NamedTuple):
    """`written` has what each key in `policy/keys` parsed, by the key's name."""

    at: Location
    extends: Words
    written: Mapping[str, Any]


class AgentSpec(NamedTuple):
    """`host` is the first of `hosts`. `portable` is there if it is true, and `local` if it is false.

    `helpers` has each subagent's name with its role's.
    """

    at: Location
    role: Word | None = None
    runtime: Word | None = None
    helper: Word | None = None
    body: Word | None = None
    host: Word | None = None
    key_env: Word | None = None
    mode: Word | None = None
    portable: Word | None = None
    local: Word | None = None
    hosts: Words = ()
    helpers: tuple[tuple[Word, Word], ...] = ()

    @property
    def roles(self) -> list[Word]:
        """Its own and its helpers', where it names them."""
        named = (self.role, self.helper, *(role for _, role in self.helpers))
        return [role for role in named if role]


class SetSpec(NamedTuple):
    at: Location
    members: Words


RuleKind = Literal["reach", "separate", "never_all", "no_flow"]


class RuleSpec(NamedTuple):
    """Each entry is some selectors. `reach` has one entry, and `no_flow` its `from` and its `to`."""

    name: str
    at: Location
    kind: RuleKind
    entries: tuple[Words, ...]
    only: Words = ()


class Call(NamedTuple):
    """A call that a test makes, and whether it is `allowed`, `asks` or is `refused`."""

    tool: Word
    arguments: Mapping[str, Any]
    verdict: Word


class Attempt(NamedTuple):
    """A command line, a path or a URL that a test tries, and what must become of that."""

    does: Literal["run", "read", "write", "fetch"]
    target: str
    verdict: Word

    @property
    def words(self) -> str:
        return f"gets {quote(self.verdict.text)} for {quote(f'{self.does}: {self.target}')}"


class TestSpec(NamedTuple):
    at: Location
    agent: Word
    role: Word | None = None
    can: Words = ()
    cannot: Words = ()
    call: Call | None = None
    attempt: Attempt | None = None


class ExceptionSpec(NamedTuple):
    """It grants the agent some tools, or excuses it from one rule."""

    at: Location
    agent: Word
    until: date
    until_at: Location
    why: str
    allow: Words = ()
    rule: Word | None = None

    @property
    def words(self) -> str:
        what = f"is granted {listing(selector.text for selector in self.allow)}"
        if self.rule:
            what = f"is excused from rule {quote(self.rule.text)}"
        return f"{quote(self.agent.text)} {what} until {self.until}"


class Policy(NamedTuple):
    """`files` are the policy's own and those that it includes.

    `globs` are the patterns under `include`, each after the folder that it starts from.
    """

    catalogs: Words = ()
    profiles: Mapping[str, ProfileSpec] = {}
    roles: Mapping[str, RoleSpec] = {}
    agents: Mapping[str, AgentSpec] = {}
    rules: tuple[RuleSpec, ...] = ()
    sets: Mapping[str, SetSpec] = {}
    tests: tuple[TestSpec, ...] = ()
    exceptions: tuple[ExceptionSpec, ...] = ()
    include: Words = ()
    files: tuple[str, ...] = ()
    globs: tuple[tuple[str, str], ...] = ()


class Skill(NamedTuple):
    """A skill folder's files, by their POSIX paths within it.

    `approves` has the entries of its `allowed-tools`. An `earlier` one was built into an earlier release.
    """

    name: str
    digest: str
    needs: tuple[str, ...]
    files: Mapping[str, bytes]
    executables: frozenset[str]
    at: Location
    includes: tuple[str, ...] = ()
    approves: Words = ()
    origin: Literal["own", "built-in", "earlier"] = "own"
    # Where a skill of the user's own lies.
    folder: Path | None = None
