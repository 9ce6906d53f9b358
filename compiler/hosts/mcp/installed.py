"""A host as the files in a body set it up, and which of its servers are the agent's gateways."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ...deploy.layout import Body
from ...formats.text import shown
from ...model import ids
from ...model.findings import Finding, Location
from ...model.permissions import Permissions, ServerEntry
from ...model.setting import Setting
from ...model.words import quote
from ..interface import Disk
from .coding_hosts import host_named, hosts_of
from .disks import PlannedDisk, RealDisk
from .fit import fit_of
from .gateway_line import gateway_line


class InstalledHost:
    def __init__(self, name: str, body: Body, disk: Disk | None = None) -> None:
        self.name, self.host, self.fit, self._body = name, host_named(name), fit_of(name), body
        self.folder = body.folder
        self.disk = disk or RealDisk()
        self.permissions = self.host.read(body.folder, self.disk)
        self.gateway_file = body.folder / self.fit.file

    def with_settings(self, settings: Iterable[Setting]) -> Permissions:
        """Its permissions as they will be when these are among the user's settings."""
        planned = [self._merged(each) for each in settings if each.value is not None]
        return self.host.read(self.folder, PlannedDisk(self.folder, planned, self.disk))

    def _merged(self, setting: Setting) -> Setting:
        """An entry as it will stand, with the user's own fields. Another setting is as it is."""
        if setting.kind != "entry":
            return setting
        fields = setting.value
        for entry in self.own_entries():
            is_there = (entry.file, entry.key) == (self.folder / setting.file, setting.key)
            if is_there and isinstance(entry.written, dict):
                fields = entry.written | fields
        return replace(setting, value={k: v for k, v in fields.items() if v is not None})

    def own_entries(self) -> list[ServerEntry]:
        """The entries that `apply` may change: those in the body's own configs."""
        return [each for each in self.permissions.servers if each.scope == "project"]

    def gateways(self) -> list[ServerEntry]:
        """The entries that start a gateway on the agent's own artifact."""
        servers = self.permissions.servers
        return [each for each in servers if self.is_gateway(each) and not each.is_off]

    def other_servers(self, gateway_names: Iterable[str] = ()) -> Iterator[ServerEntry]:
        """Every other server that it would start, for the agent or for a subagent.

        `gateway_names` are those of the entries that `apply` is about to write.
        """
        names = {each.name for each in self.gateways() if each.scope == "project"}
        names.update(gateway_names)
        servers = [each for each in self.permissions.servers if not self._is_hidden(each, names)]
        for helper in self.permissions.helpers.values():
            servers += helper.servers
        return (each for each in servers if not each.is_off and not self.is_gateway(each))

    def _is_hidden(self, server: ServerEntry, gateway_names: set[str]) -> bool:
        """Whether an entry from outside the project is blocked, or loses to one of the project's."""
        if server.scope in ("project", "managed"):
            return False
        # An entry that the user's file keeps for just this project wins over the project's own.
        is_for_this_project = len(server.key) > 2
        if server.name in gateway_names and not is_for_this_project:
            return True
        return any(block.blocks(server.name) for block in self.permissions.blocks)

    def is_gateway(self, server: ServerEntry) -> bool:
        """Whether the entry serves the agent's own artifact."""
        return self.artifact_of(server) == os.path.realpath(self._body.artifact)

    def artifact_of(self, server: ServerEntry) -> str | None:
        line, folder = gateway_line(server), self._body.folder
        if line is None:
            return None
        artifact = line.artifact
        if variable := self.host.HABITS.folder_variable:
            artifact = artifact.replace(variable, str(folder))
        return os.path.realpath(folder / artifact)

    def shut_out(self, names: Iterable[str]) -> Iterator[Finding]:
        """A warning for each list that keeps a gateway with one of these names from the agent."""
        for name in names:
            for block in self.permissions.blocks:
                if not block.blocks(name):
                    continue
                key = quote(block.key)
                cause, help = f"{key} names it", f"remove {quote(name)} from {key}"
                if block.is_allowlist:
                    cause, help = f"{key} leaves it out", f"add {quote(name)} to {key}"
                yield Finding(
                    rule=ids.NO_GATEWAY,
                    message=f"has a gateway, {quote(name)}, that its host does not start: {cause}",
                    at=block.at,
                    help=help,
                    severity="warning",
                )


def installed_hosts(body: Body, disk: Disk | None = None) -> list[InstalledHost]:
    return [InstalledHost(name, body, disk) for name, _ in hosts_of(body.agent)]


def file_in(body: Body, path: Path) -> str:
    return path.relative_to(body.folder).as_posix()


def location_of(server: ServerEntry) -> Location:
    return Location(shown(server.file))
