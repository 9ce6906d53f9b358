"""A policy as it was written, before any name in it is looked up."""

from collections.abc import Mapping
from typing import NamedTuple

from .catalog import Selector
from .findings import Location

Selectors = tuple[Selector, ...]


class Cap(NamedTuple):
    most: int
    at: Location


class ProfileSpec(NamedTuple):
    cap: Cap | None
    privileged: bool | None
    at: Location


class GroupSpec(NamedTuple):
    line: Selector
    tools: Selectors
    at: Location


class RoleSpec(NamedTuple):
    at: Location
    extends: Selectors
    profile: Selector | None
    cap: Cap | None
    allow: Selectors
    deny: Selectors
    privileged: Selectors
    direct: Selectors
    groups: Mapping[str, GroupSpec]
    skills: Selectors


class AgentSpec(NamedTuple):
    at: Location
    role: Selector | None = None
    runtime: Selector | None = None
    helper: Selector | None = None
    body: Selector | None = None
    host: Selector | None = None
    key_env: Selector | None = None


class RuleSpec(NamedTuple):
    name: str
    at: Location
    reach: Selectors
    only: Selectors
    separate: Selectors


class Policy(NamedTuple):
    catalogs: Selectors = ()
    profiles: Mapping[str, ProfileSpec] = {}
    roles: Mapping[str, RoleSpec] = {}
    agents: Mapping[str, AgentSpec] = {}
    rules: tuple[RuleSpec, ...] = ()


class Skill(NamedTuple):
    """A skill folder's files, by their POSIX paths within it."""

    name: str
    digest: str
    needs: tuple[str, ...]
    files: Mapping[str, bytes]
    executables: frozenset[str]
    at: Location
