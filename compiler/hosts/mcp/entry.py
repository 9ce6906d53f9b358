"""What goes into a body for its hosts: the entry that starts `amac serve`, settings and skills."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ...deploy.layout import Body
from ...deploy.targets import Receipt, SettingsFile, SkillsFolder, Target, WholeFile, server_entry
from ...enforce.plan import load_gateway
from ...formats.text import read_if_present, shown
from ...model import ids
from ...model.findings import BadInput, Finding, Location
from ...model.permissions import Permissions, ServerEntry
from ...model.server import VARIABLE, Server, server_texts
from ...model.setting import Setting
from ...model.surface import Files
from ...model.words import listing, quote
from ..read_back import skill_pins
from .coding_hosts import CodingHost, Habits, place_of_gateway
from .disks import config_text
from .facts import ENTRY_NAME, GATEWAY, HOSTS
from .host_plan import planned_settings
from .installed import InstalledHost, installed_hosts
from .other_hosts import gateways_elsewhere

# The first line of a file that is all amac's. A clone knows the file by it.
_OWN_FILE = "# Written by `amac apply`. To change it, edit the policy."


def targets(body: Body, files: Files, replaced: Sequence[ServerEntry] = ()) -> Iterator[Target]:
    """`replaced` are the raw entries that are to go."""
    servers = load_gateway(files[GATEWAY], GATEWAY).servers
    hosts = installed_hosts(body)
    for each in hosts:
        _refuse_servers_at_top(each, replaced)
        gateway = _gateway(each, body, servers.values())
        entries = each.host.write(Permissions(servers=(gateway,))).settings
        settings = [server_entry(entry.file, entry.key, entry.value) for entry in entries]
        settings += planned_settings(files.get(HOSTS), each.name)
        yield from _files(each.host, body.folder, settings)
    for server in replaced:
        file = server.file.relative_to(body.folder).as_posix()
        comments = any(_allows_comments(each.host, body.folder, file) for each in hosts)
        yield SettingsFile(server.file, [Setting(file, server.key, None)], comments)
    if body.agent.portable:
        yield from _leaving_dropped_hosts(body)
        yield Receipt(path=body.folder / f".amac-{body.agent.name}.json")
    folders = [each.host.HABITS.skills for each in hosts] or [Habits().skills]
    for folder in dict.fromkeys(folders):
        yield SkillsFolder(path=body.folder / folder, pins=skill_pins(files))


def _files(host: CodingHost, folder: Path, settings: Sequence[Setting]) -> Iterator[Target]:
    for file in dict.fromkeys([*(setting.file for setting in settings), *host.HABITS.own_files]):
        path, in_file = folder / file, [setting for setting in settings if setting.file == file]
        if file not in host.HABITS.own_files:
            yield SettingsFile(path, in_file, _allows_comments(host, folder, file))
        elif in_file:
            content = f"{_OWN_FILE}\n\n{config_text(path, in_file, {})}".encode()
            yield WholeFile(path=path, content=content, is_committed=True)
        elif (read_if_present(path) or b"").startswith(_OWN_FILE.encode()):
            yield WholeFile(path=path, content=None)


def _allows_comments(host: CodingHost, folder: Path, file: str) -> bool:
    places = host.config_files(folder)
    return any(each.comments for each in places if (each.folder, each.pattern) == (folder, file))


def _leaving_dropped_hosts(body: Body) -> Iterator[Target]:
    """Takes the gateway out of hosts that the policy dropped. A clone has no ledger that lists them."""
    for other, server in gateways_elsewhere(body):
        place = place_of_gateway(other.host)
        if server.key == place.key and body.holds(server.file):
            yield from _files(
                other.host, body.folder, [Setting(place.file, place.key, None, "entry")]
            )


def _gateway(host: InstalledHost, body: Body, servers: Iterable[Server]) -> ServerEntry:
    command, *args = _command_line(host, body)
    settings: Server = {"command": command, "args": args}
    texts = "\n".join(text for server in servers for text in server_texts(server))
    if names := sorted({variable[1] for variable in VARIABLE.finditer(texts)}):
        settings = {**settings, "env": {name: f"${{{name}}}" for name in names}}
    return ServerEntry(name=ENTRY_NAME, settings=settings)


def _command_line(host: InstalledHost, body: Body) -> list[str]:
    """Unless the agent is portable, paths are absolute: hosts differ in a server's folder and PATH."""
    if body.agent.portable:
        artifact = os.path.relpath(body.artifact.resolve(), body.folder.resolve())
        _refuse_variables([artifact], host, "rename that folder")
        return ["amac", "serve", Path(host.host.HABITS.folder_variable, artifact).as_posix()]
    script = Path(sys.executable).with_name("amac")
    start = [str(script)] if script.is_file() else [sys.executable, "-m", "amac"]
    words = [*start, "serve", os.path.abspath(body.artifact)]
    _refuse_variables(words, host, "rename that folder, or give the agent `portable: true`")
    return words


def _refuse_variables(paths: Iterable[str], host: InstalledHost, help: str) -> None:
    """Refuses a path in which the host would expand `$X` or `${X}`. No host has an escape for that."""
    expands = host.host.HABITS.expands
    for path in paths:
        if expands and re.search(expands, path):
            message = f"{host.name} would take part of the path {quote(path)} for a variable"
            at = Location(shown(host.gateway_file))
            raise BadInput(Finding(rule=ids.BODY, message=message, at=at, help=help))


def _refuse_servers_at_top(host: InstalledHost, leaving: Sequence[ServerEntry]) -> None:
    """Some hosts read servers at the top of a file only while it lacks the usual key."""
    in_file = [each for each in host.permissions.servers if each.file == host.gateway_file]
    if any(len(server.key) > 1 for server in in_file):
        return
    gone = {server.name for server in leaving if server.file == host.gateway_file}
    if names := {server.name for server in in_file} - gone:
        key = quote(place_of_gateway(host.host).key[0])
        message = f"the file has {listing(names, 3)} at its top, which a host may stop reading "
        message += f"once the gateway is added under {key}"
        help = f"move the servers under {key}, or if the policy has them all, add `--take-over`"
        at = Location(shown(host.gateway_file), 1)
        raise BadInput(Finding(rule=ids.SCHEMA, message=message, at=at, help=help))
