"""What goes into a body for its hosts: the entry that starts `amac serve`, settings and skills."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...deploy.layout import Body
from ...deploy.targets import Entries, Receipt, Setting, SkillsFolder, Target, WholeFile
from ...enforce.plan import load_gateway
from ...formats.text import read_if_present
from ...model.server import VARIABLE, Server, server_texts
from ...model.surface import Files
from ..read_back import skill_pins
from .facts import ENTRY_NAME, GATEWAY, Host, hosts
from .host_plan import HostSetting, planned_settings
from .host_servers import HostServer
from .host_settings import refuse_flat_config

_OWN_FILE = "# Written by `amac apply`. To change it, edit the policy.\n"


def targets(body: Body, files: Files, replaced: Sequence[HostServer] = ()) -> Iterator[Target]:
    """`replaced` are the raw entries that are to go. Each file has one target, whoever reads it."""
    servers = load_gateway(files[GATEWAY], GATEWAY).servers
    shared = _SharedFiles(body.folder)
    for server in replaced:
        shared.remove(server.file, server.key)
    for name in body.agent.hosts:
        host, settings = hosts()[name], planned_settings(files, name)
        refuse_flat_config(host, body.folder, replaced)
        shared.add_entry(host, gateway_entry(host, body, servers))
        for file in dict.fromkeys(switch.file for switch in (*host.deny, *host.ask)):
            in_file = [_setting(each) for each in settings if each.file == file]
            if file in host.own_files:
                yield from _own_file(body.folder / file, in_file)
            else:
                shared.add_settings(host, file, in_file)
    yield from shared.targets.values()
    if body.agent.portable:
        yield Receipt(path=receipt_of(body))
    folders = [hosts()[name].skills for name in body.agent.hosts] or [".agents/skills"]
    for folder in dict.fromkeys(folders):
        yield SkillsFolder(path=body.folder / folder, pins=skill_pins(files))


def receipt_of(body: Body) -> Path:
    return body.folder / f".amac-{body.agent.name}.json"


class _SharedFiles:
    """The user's files in which amac has a part."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.targets: dict[str, Entries] = {}

    def _target(self, path: Path) -> Entries:
        return self.targets.get(os.path.realpath(path), Entries(path=path))

    def _put(self, target: Entries) -> None:
        self.targets[os.path.realpath(target.path)] = target

    def remove(self, path: Path, key: tuple[str, ...]) -> None:
        target = self._target(path)
        self._put(target._replace(without=[*target.without, key]))

    def add_entry(self, host: Host, entry: Mapping[str, Any]) -> None:
        target = self._target(self._folder / host.config)
        entries = {ENTRY_NAME: {**entry, **target.entries.get(ENTRY_NAME, {})}}
        comments = host.config in host.comments
        self._put(target._replace(key=host.servers, entries=entries, comments=comments))

    def add_settings(self, host: Host, file: str, settings: Sequence[Setting]) -> None:
        target = self._target(self._folder / file)
        settings = [*target.settings, *settings]
        self._put(target._replace(settings=settings, comments=file in host.comments))


def _setting(planned: HostSetting) -> Setting:
    return Setting(key=planned.key, value=json.loads(planned.value), is_item=planned.is_item)


def is_own_file(path: Path) -> bool:
    """A clone knows it for amac's by its first line."""
    return (read_if_present(path) or b"").startswith(_OWN_FILE.strip().encode())


def _own_file(path: Path, settings: Sequence[Setting]) -> Iterator[WholeFile]:
    """A TOML file of lists."""
    import tomlkit

    if not settings:
        if is_own_file(path):
            yield WholeFile(path=path, content=None)
        return
    lists: dict[str, list[Any]] = {}
    for setting in settings:
        lists.setdefault(setting.key[0], []).append(setting.value)
    content = f"{_OWN_FILE}\n{tomlkit.dumps(lists)}".encode()
    yield WholeFile(path=path, content=content, is_committed=True)


def gateway_entry(host: Host, body: Body, servers: Mapping[str, Server]) -> dict[str, Any]:
    command, *args = _command_line(host, body)
    entry = {**host.entry, "command": command, "args": args}
    names = sorted(_variables(servers.values()))
    if names and "as" in host.variables:
        references = {name: host.variables["as"].replace("NAME", name) for name in names}
        entry[host.variables["key"]] = references
    elif names and host.variables:
        entry[host.variables["key"]] = names
    return entry


def _command_line(host: Host, body: Body) -> list[str]:
    """Unless it is portable, paths are absolute: hosts differ in a server's folder and PATH."""
    if body.agent.portable:
        artifact = os.path.relpath(body.artifact.resolve(), body.folder.resolve())
        return ["amac", "serve", Path(host.folder, artifact).as_posix()]
    script = Path(sys.executable).with_name("amac")
    start = [str(script)] if script.is_file() else [sys.executable, "-m", "amac"]
    return [*start, "serve", os.path.abspath(body.artifact)]


def _variables(servers: Iterable[Server]) -> set[str]:
    names: set[str] = set()
    for server in servers:
        for text in server_texts(server):
            names.update(variable[1] for variable in VARIABLE.finditer(text))
    return names
