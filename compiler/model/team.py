"""A team: agents that a runtime's own file lists, whether or not the policy names them."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .findings import Location


def key_variable(prefix: str, agent: str) -> str:
    return prefix + agent.upper().replace("-", "_")


class Member(NamedTuple):
    """What an agent has unless the policy says otherwise. `folder` lies below the team's base."""

    at: Location
    runtime: str
    role: str
    key_env: str
    folder: str


class Team(NamedTuple):
    """A team goes by the `name` of its first member. `base` is the folder that holds the bodies.

    `key_prefix` starts the key variable of an agent that is no member. `settings` is the whole file,
    for the runtimes to read, and `key_at` finds one of its keys, given the keys that lead to it.
    """

    name: str
    base: str
    members: Mapping[str, Member]
    key_prefix: str
    settings: Mapping[str, Any]
    key_at: Callable[..., Location]
