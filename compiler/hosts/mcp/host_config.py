"""The hosts' configs that `init` adopts: whose each is, and what it lets the agent do today."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from ...formats.text import read_bytes, shown
from ...model.findings import BadInput, CannotRun
from ...model.permissions import Decision, Permissions, ServerEntry, matches
from ...model.words import listing, quote
from .coding_hosts import HOST_NAMES, host_named
from .disks import RealDisk
from .fit import NETWORK_VARIABLES, fit_of
from .reading import Reader


class HostConfig(NamedTuple):
    """A file with servers. `folder` is the one in which its host runs."""

    file: Path
    folder: Path
    host: str

    def read(self) -> Permissions:
        """All that the host gives in that folder. Raises if a file that could hold a rule is broken."""
        read_bytes(self.file)
        permissions = host_named(self.host).read(self.folder, RealDisk())
        if permissions.unreadable:
            raise BadInput(*permissions.unreadable)
        return permissions

    def added_variables(self) -> dict[str, str]:
        """Those that the project's settings give every stdio server."""
        key = fit_of(self.host).variables_key
        places = host_named(self.host).config_files(self.folder)
        reader = Reader(RealDisk(), [each for each in places if each.scope == "project"])
        variables: dict[str, str] = {}
        for config in reader.load("settings") if key else ():
            section = reader.section(config, str(key))
            variables = {name: str(value) for name, value in section.items()} | variables
        return variables

    def inherited_variables(self) -> dict[str, str]:
        """What a stdio server gets from its host, beyond its entry and a few such as `PATH`."""
        if fit_of(self.host).hands_on_everything:
            return {**os.environ, **self.added_variables()}
        return {name: os.environ[name] for name in NETWORK_VARIABLES if name in os.environ}


def _project_files() -> dict[str, str]:
    """The host of each file in which a project lists servers. A shared one is the first host's."""
    hosts: dict[str, str] = {}
    for name in HOST_NAMES:
        for place in host_named(name).config_files(Path.cwd()):
            if (place.scope, place.holds) == ("project", "servers"):
                hosts.setdefault(place.pattern, name)
    return hosts


def config_at(file: Path) -> HostConfig:
    path, hosts = Path(os.path.abspath(file)), _project_files()
    for name, host in hosts.items():
        if path.match(name):
            return HostConfig(file=path, folder=path.parents[name.count("/")], host=host)
    help = f"name a project's {listing(hosts)}, or copy its servers into one"
    raise CannotRun(f"no host that amac knows reads {quote(shown(path))} in a project", help)


def configs_in(folder: Path) -> list[HostConfig]:
    """Those that have a server."""
    present = [config_at(folder / name) for name in _project_files() if (folder / name).is_file()]
    return [config for config in present if servers_in(config, config.read())]


def servers_in(config: HostConfig, permissions: Permissions) -> list[ServerEntry]:
    return [server for server in permissions.servers if server.file == config.file]


def questions(
    host: str, server: ServerEntry, permissions: Permissions, tools: Collection[str]
) -> tuple[set[str], set[str]]:
    """The tools that the host asks about: those whose question the gateway can take over, and the rest.

    The host goes on asking about the rest, so under a role's `ask` a person would be asked twice.
    """
    if asks := fit_of(host).asks_by_entry:
        return {tool for tool in tools if asks(server.written, tool)}, set()
    return set(), tools_under("ask", server, permissions, tools)


def tools_under(
    decision: Decision, server: ServerEntry, permissions: Permissions, tools: Iterable[str]
) -> set[str]:
    """The server's tools, by its own names, that the host denies or asks about."""
    rules = [rule for rule in permissions.rules if rule.server == server.name]
    patterns = [rule.tool for rule in rules if rule.decision == decision]
    found = set()
    for tool in tools:
        # A host's rule may have the name as a model sees it.
        names = (tool, re.sub(r"[^A-Za-z0-9_-]", "_", tool))
        is_left_out = decision == "deny" and server.only is not None and tool not in server.only
        if is_left_out or any(matches(pattern, name) for pattern in patterns for name in names):
            found.add(tool)
    return found
