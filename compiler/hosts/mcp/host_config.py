"""A host's config that `init` adopts: whose it is, and what it lets the agent do today."""

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from ...formats.text import shown
from ...model.findings import CannotRun
from ...model.words import listing, quote
from .facts import Host, ServerList, hosts
from .host_files import files_named, read_document, value_at
from .host_servers import HostServer, entries_in


class HostConfig(NamedTuple):
    """`folder` is the one in which the host runs."""

    file: Path
    folder: Path
    host: str
    where: ServerList

    def servers(self) -> Iterator[HostServer]:
        for key, entry in entries_in(self.file, self.where, self.folder):
            yield HostServer(key=key, entry=entry, file=self.file, is_own=True)


def _project_files() -> dict[str, tuple[str, ServerList]]:
    """A file that several hosts read is taken for the first one's."""
    found: dict[str, tuple[str, ServerList]] = {}
    for name, host in hosts().items():
        for where in host.server_lists:
            is_plain = not any(mark in where.files for mark in "*~$")
            if is_plain and found.get(where.files, (name,))[0] == name:
                found[where.files] = name, where
    return found


def config_at(file: Path) -> HostConfig:
    path = Path(os.path.abspath(file))
    for pattern, (host, where) in _project_files().items():
        parts = Path(pattern).parts
        if path.parts[-len(parts) :] == parts:
            folder = path.parents[len(parts) - 1]
            return HostConfig(file=path, folder=folder, host=host, where=where)
    help = f"name a project's {listing(_project_files())}, or copy its servers into one"
    raise CannotRun(f"no host that amac knows reads {quote(shown(path))} in a project", help)


def configs_in(folder: Path) -> list[HostConfig]:
    """Those that have a server."""
    present = [config_at(folder / name) for name in _project_files() if (folder / name).is_file()]
    return [config for config in present if any(config.servers())]


def filtered_out(server: HostServer, host: Host, tools: Iterable[str]) -> set[str]:
    """The tools, by the server's names, that its entry keeps from the agent."""
    only = server.entry.get(host.filters.get("only"))
    without = server.entry.get(host.filters.get("without"))
    out = set()
    for tool in tools:
        if isinstance(only, list) and tool not in only and "*" not in only:
            out.add(tool)
        if isinstance(without, list) and tool in without:
            out.add(tool)
    return out


def under_rules(does: str, server: str, config: HostConfig, tools: Iterable[str]) -> set[str]:
    """The tools that the user's own rules `deny` or `ask` about. Behind the gateway those miss them."""
    found = set()
    for rules in hosts()[config.host].tool_rules:
        if rules.does != does:
            continue
        patterns = list(_listed(rules.files, rules.key, config.folder))
        for tool in tools:
            names = [each.replace("TOOL", tool).replace("SERVER", server) for each in rules.names]
            if any(fnmatchcase(name, pattern) for name in names for pattern in patterns):
                found.add(tool)
    return found


def _listed(files: Iterable[str], key: str, folder: Path) -> Iterator[str]:
    for pattern in files:
        for file, _ in files_named(pattern, folder):
            items = value_at(read_document(file), key)
            if isinstance(items, list):
                yield from map(str, items)
