"""The hosts that start the gateway, by the names that a policy gives them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from ...model.host_tools import HOST_TOOLS
from ...model.permissions import Decision, Permission, Permissions
from ...model.roles import Agent
from ...model.setting import Setting
from ..interface import Host

# Each is a package in `hosts/`, with `_` for `-`.
HOST_NAMES = ("antigravity", "claude-code", "codex", "copilot", "cursor", "gemini")


class Habits(NamedTuple):
    """What `apply` and the proof must know of a host, beside its permissions."""

    # The folder from which it loads a project's skills.
    skills: str = ".agents/skills"
    # What must be true for it to obey its settings. The proof prints this.
    assumes: str = ""
    # A regular expression for the text that it replaces in a server's command line.
    expands: str | None = None
    # Its variable for the project's folder, if a relative path must start with that.
    folder_variable: str = ""
    # TOML files that hold nothing but amac's settings.
    own_files: Collection[str] = ()
    # Whether it can run the guard before each call of a tool.
    runs_guard: bool = False
    # Adds to a stored artifact's settings what an earlier release left out.
    upgrade: Callable[[Sequence[Setting]], Sequence[Setting]] = tuple


class CodingHost(Host, Protocol):
    HABITS: Habits


def host_named(name: str) -> CodingHost:
    """Imports the host's package, so that a command pays only for the hosts that it uses."""
    return cast(CodingHost, import_module(f"..{name.replace('-', '_')}.host", __package__))


def hosts_of(agent: Agent) -> Iterator[tuple[str, CodingHost]]:
    """Each of the agent's hosts with its name. An unknown name is reported elsewhere."""
    for name in agent.hosts:
        if name in HOST_NAMES:
            yield name, host_named(name)


def guard_command(
    host: str, artifact: str = "ARTIFACT", start: Sequence[str] = ("amac",)
) -> tuple[str, ...]:
    """What a hook runs. An artifact is the same in any folder, so the proof uses the defaults."""
    return (*start, "guard", artifact, "--host", host)


def settings_for_every_kind(host: Host, decision: Decision) -> Sequence[Setting]:
    rules = tuple(Permission(decision, kind) for kind in HOST_TOOLS)
    return host.write(Permissions(rules=rules)).settings
