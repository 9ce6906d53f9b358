"""What goes into a body for its hosts: a gateway's entry for each server, settings and skills."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...deploy.layout import Body
from ...deploy.targets import Receipt, SettingsFile, SkillsFolder, Target, WholeFile
from ...enforce.plan import load_gateway
from ...formats.text import read_if_present
from ...model.setting import Setting
from ...model.surface import Files
from ..interface import Disk
from ..read_back import skill_pins
from .coding_hosts import CodingHost, Habits
from .disks import config_text
from .facts import ENTRY_NAME, GATEWAY
from .gateway_line import gateway_line
from .host_settings import settings_for
from .installed import installed_hosts
from .other_hosts import gateways_elsewhere
from .places import whole_gateway
from .stand_ins import entry_settings

# The first line of a file that is all amac's. A clone knows the file by it.
_OWN_FILE = "# Written by `amac apply`. To change it, edit the policy."


def targets(
    body: Body, files: Files, *, disk: Disk | None = None, converts: bool = True
) -> Iterator[Target]:
    """Unless it `converts`, a host that has one gateway for all servers keeps its entries as they are."""
    plan = load_gateway(files[GATEWAY], GATEWAY)
    hosts = installed_hosts(body, disk)
    for each in hosts:
        settings = list(settings_for(body, files, each.name))
        if converts or not whole_gateway(each):
            settings = [*entry_settings(each, hosts, body, plan), *settings]
        yield from _files(each.host, body.folder, settings)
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
        line = gateway_line(server)
        is_by_apply = server.name == ENTRY_NAME or (line and line.server)
        if is_by_apply and body.holds(server.file):
            removal = Setting(other.fit.file, server.key, None, "entry")
            yield from _files(other.host, body.folder, [removal])
