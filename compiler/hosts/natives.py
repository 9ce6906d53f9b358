"""Finds the coding hosts that a folder is set up for, each with its own rules."""

from collections.abc import Collection, Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ..model.native import Native
from ..model.permissions import Permissions
from .mcp.coding_hosts import HOST_NAMES, host_named
from .mcp.disks import RealDisk


class HostInUse(NamedTuple):
    name: str
    native: Native
    permissions: Permissions


def hosts_in_use(folder: Path, among: Collection[str] = HOST_NAMES) -> Iterator[HostInUse]:
    for name in sorted(among):
        module = f"{__package__}.{name.replace('-', '_')}.native"
        if find_spec(module) and (native := import_module(module).Rules(folder)).files:
            yield HostInUse(name, native, host_named(name).read(folder, RealDisk()))
