"""guard.json: an agent's rules on files, the web and commands, as `compile` leaves them."""

import os
from typing import Literal, NotRequired, TypedDict

from .files import FileRules
from .shell.rules import CommandCatalog, CommandRules

GUARD = "guard.json"


class Rules(TypedDict, total=False):
    """`web` has a list of hosts for each role that sets it, and a URL must be in all.

    `tools` has each kind or tool that the role denies or asks about. Only a helper has `calls`:
    the tools of servers that it may call, as `SERVER/TOOL`.
    """

    files: FileRules
    web: list[list[str]]
    commands: CommandRules
    tools: dict[str, Literal["ask", "deny"]]
    calls: dict[str, Literal["allow", "ask"]]


class GuardFile(TypedDict):
    """`body` is the way to the agent's folder from the one that holds the artifacts.

    A helper is bound by its own rules and by the agent's.
    """

    format_version: Literal[1]
    body: str
    rules: Rules
    helpers: NotRequired[dict[str, Rules]]
    catalog: CommandCatalog


def body_of(guard: GuardFile, project: str) -> str:
    """The agent's folder. `project` is the one that holds the artifacts."""
    return os.path.normpath(os.path.join(project, os.path.expanduser(guard["body"])))
