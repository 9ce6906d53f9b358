"""A host as the files in a body set it up, and which of its servers is the agent's gateway."""

import os
from collections.abc import Iterator
from pathlib import Path

from ...deploy.layout import Body
from ...formats.text import shown
from ...model import ids
from ...model.findings import Finding, Location
from ...model.permissions import Permissions, ServerEntry
from ...model.surface import Files
from ...model.words import printable, quote
from .coding_hosts import host_named, hosts_of, place_of_gateway
from .disks import PlannedDisk, RealDisk
from .facts import ENTRY_NAME, HOSTS
from .host_plan import planned_settings
from .server_entries import field, split_command


class InstalledHost:
    def __init__(self, name: str, body: Body) -> None:
        self.name, self.host, self._body = name, host_named(name), body
        self.permissions = self.host.read(body.folder, RealDisk())
        self.gateway_file = body.folder / place_of_gateway(self.host).file

    def once_applied(self, files: Files) -> Permissions:
        """Its permissions as they will be when an artifact's settings are among the user's."""
        disk = PlannedDisk(
            self._body.folder, planned_settings(files.get(HOSTS), self.name), RealDisk()
        )
        return self.host.read(self._body.folder, disk)

    def gateways(self) -> list[ServerEntry]:
        """The entries that serve the agent's own artifact."""
        return [each for each in self.permissions.servers if self._is_gateway(each)]

    def other_servers(self) -> Iterator[ServerEntry]:
        """Every other server that it would start, for the agent or for a subagent."""
        # The project's own entry replaces one of the same name further off.
        replaced = {each.name for each in self.gateways() if each.scope == "project"}
        servers = [
            server
            for server in self.permissions.servers
            if server.scope in ("project", "managed") or server.name not in replaced
        ]
        for helper in self.permissions.helpers.values():
            servers += helper.servers
        return (each for each in servers if not each.is_off and not self._is_gateway(each))

    def _is_gateway(self, server: ServerEntry) -> bool:
        artifact, folder = artifact_of(server), self._body.folder
        if artifact is None or server.is_off:
            return False
        if variable := self.host.HABITS.folder_variable:
            artifact = artifact.replace(variable, str(folder))
        return os.path.realpath(folder / artifact) == os.path.realpath(self._body.artifact)

    def shut_out(self) -> Iterator[Finding]:
        """A warning for each list that keeps the gateway from the agent."""
        for block in self.permissions.blocks:
            if not block.blocks(ENTRY_NAME):
                continue
            key = quote(block.key)
            cause, help = f"{key} names it", f"remove `{ENTRY_NAME}` from {key}"
            if block.is_allowlist:
                cause, help = f"{key} leaves it out", f"add the gateway to {key}"
            message = f"has a gateway that its host does not start: {cause}"
            yield Finding(
                rule=ids.NO_GATEWAY, message=message, at=block.at, help=help, severity="warning"
            )


def installed_hosts(body: Body) -> list[InstalledHost]:
    return [InstalledHost(name, body) for name, _ in hosts_of(body.agent)]


def gateway_files(body: Body) -> list[Path]:
    """The file that gets the gateway's entry, for each of the agent's hosts."""
    return [body.folder / place_of_gateway(host).file for _, host in hosts_of(body.agent)]


def location_of(server: ServerEntry) -> Location:
    return Location(shown(server.file))


def command_words(server: ServerEntry) -> list[str]:
    """Its command line as written, also where that is one string or stands inside `sh -c`."""
    command, args = field(server, "command"), field(server, "args")
    words = list(map(str, command)) if isinstance(command, list) else [str(command or "")]
    if isinstance(args, list):
        words += map(str, args)
    if words[1:2] in (["-c"], ["-lc"], ["/c"]):
        return [part for word in words[2:] for part in split_command(word)]
    return split_command(words[0]) if len(words) == 1 else words


def artifact_of(server: ServerEntry) -> str | None:
    """The artifact that an entry serves, if it is any agent's gateway."""
    words = command_words(server)
    if "serve" not in words[1:-1]:
        return None
    position = words.index("serve", 1)
    if Path(words[position - 1]).stem != "amac":
        return None
    rest = iter(words[position + 1 :])
    for word in rest:
        if word in ("--log", "--timeout"):
            next(rest, None)
        elif not word.startswith("--"):
            return printable(word)
    return None
