"""For `amac init --from`: each server of some hosts' configs, imported into a scratch folder."""

import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import NamedTuple

from ...catalog.edit import CatalogFile
from ...catalog.load import built_in_catalogs, load_catalog
from ...catalog.toolbox import mangled
from ...client.source import Source
from ...formats.text import read_bytes, shown
from ...hosts.mcp.facts import CALL_TOOL, FIND_TOOLS
from ...hosts.mcp.gateway_line import gateway_line
from ...hosts.mcp.host_config import HostConfig, servers_in
from ...hosts.mcp.server_entries import NotAdoptable, catalog_name
from ...model.catalog import Catalog
from ...model.findings import AmacError
from ...model.permissions import Permissions, ServerEntry
from ...model.server import Server, server_texts
from ...model.words import count, listing, printable, quote
from ..catalogs.classify import classify
from ..catalogs.importing import import_catalog
from .private_values import VALUES_FILE, Hidden, hide_values, is_tracked

# They would hide the selectors `host/KIND` and `policy/SET`.
_RESERVED = ("host", "policy")


class Use(NamedTuple):
    """One entry in one config, and the name of the catalog that it becomes.

    `permissions` are all that its host gives there.
    """

    config: HostConfig
    entry: ServerEntry
    catalog: str
    permissions: Permissions


class Importer:
    """`catalogs` has each server that answered, and `notes` what the user must know of the rest."""

    def __init__(self, root: Path, scratch: Path, progress: Callable[[str], None]) -> None:
        self._root, self._scratch, self._progress = root, scratch, progress
        self._wanted: dict[str, Hidden] = {}
        self._values: dict[str, str] = {}
        self._taken_tools = {FIND_TOOLS, CALL_TOOL}
        for catalog in built_in_catalogs().values():
            self._taken_tools.update(map(mangled, catalog.tools))
        self.uses: list[Use] = []
        self.catalogs: dict[str, Catalog] = {}
        self.notes: list[str] = []

    def read(self, config: HostConfig) -> None:
        permissions, is_public = config.read(), is_tracked(config.file)
        for entry in servers_in(config, permissions):
            if gateway_line(entry):
                continue
            if reason := self._obstacle(entry, permissions, config):
                self._leave(entry, reason)
                continue
            with chdir(self._root):
                hidden = hide_values(entry.name, entry.settings, is_public, self._values)
            name = self._name_for(entry)
            if name not in self._wanted:
                self._values.update(hidden.values)
                self._wanted[name] = hidden
            self.uses.append(Use(config=config, entry=entry, catalog=name, permissions=permissions))

    @property
    def values(self) -> dict[str, str]:
        """The private values of the servers that answered, by their variables."""
        hidden = (self._wanted[name].values for name in self.catalogs)
        return {name: value for values in hidden for name, value in values.items()}

    def import_all(self, seconds: float) -> None:
        if self._wanted:
            self._progress("to list their tools, amac will start or call:")
        for name, hidden in self._wanted.items():
            self._progress(printable(f"  {name}: {_start(hidden.server)}"))
        for number, (name, hidden) in enumerate(self._wanted.items(), 1):
            step = f"[{number}/{len(self._wanted)}] {name}"
            uses = [use for use in self.uses if use.catalog == name]
            entries = [use.entry for use in uses]
            try:
                self.catalogs[name] = self._imported(name, hidden, uses[0].config, seconds)
            except (AmacError, NotAdoptable) as error:
                for file in self._scratch.glob(f"{name}.*"):
                    file.unlink()
                self._progress(f"{step}: not imported")
                for entry in entries:
                    self._leave(entry, _reason(error))
                continue
            self._progress(f"{step}: {count(len(self.catalogs[name].tools), 'tool')}")
            self.notes += _caveats(uses[0], hidden)
        self.uses = [use for use in self.uses if use.catalog in self.catalogs]

    def _leave(self, entry: ServerEntry, reason: str) -> None:
        self.notes.append(f"{quote(entry.name)} stays as it is in {shown(entry.file)}: {reason}")

    def _obstacle(
        self, entry: ServerEntry, permissions: Permissions, config: HostConfig
    ) -> str | None:
        """Why the gateway cannot take the entry's place, if it cannot."""
        if entry.is_off or any(block.blocks(entry.name) for block in permissions.blocks):
            return "it is switched off"
        if entry.obstacle:
            return entry.obstacle
        # The gateway starts every server in the policy's folder.
        own, server = entry.folder or ".", entry.settings
        folder = (config.folder / own).resolve()
        if "command" not in server or folder == self._root.resolve():
            return None
        paths = [word for word in server_texts(server) if not os.path.isabs(word)]
        if own != "." or any(os.path.exists(folder / path) for path in paths):
            return "it needs another working folder than the policy's"
        return None

    def _name_for(self, entry: ServerEntry) -> str:
        """The name of its catalog. Entries that start alike share one."""
        for use in self.uses:
            if use.entry.settings == entry.settings:
                return use.catalog
        taken = {*self._wanted, *built_in_catalogs(), *_RESERVED}
        taken.update(path.stem for path in self._root.glob("catalogs/*"))
        name, number = catalog_name(entry.name), 1
        while mangled(name) in map(mangled, taken):
            number += 1
            name = f"{catalog_name(entry.name)}-{number}"
        return name

    def _imported(self, name: str, hidden: Hidden, config: HostConfig, seconds: float) -> Catalog:
        file = self._scratch / f"{name}.yaml"
        source = Source(
            server=hidden.server, seconds=seconds, inherited=config.inherited_variables()
        )
        with _started_in(self._root, hidden.values):
            # Which prefix is free shows only once the tools' names are known.
            result = import_catalog(name, source, prefix="imported_", file=file)
            tools = [tool.local for tool in _load(file).tools.values()]
            if not tools:
                raise NotAdoptable("it has no tools, and the gateway passes on nothing else")
            classify(name, ["*"], access="agent", file=file)
        self.notes += [f"{quote(name)}: {each.message}" for each in result.findings if not each.at]
        text = CatalogFile(read_bytes(file), name, file.name)
        text.set("prefix", self._free_prefix(name, tools))
        file.write_bytes(text.to_bytes())
        catalog = _load(file)
        self._taken_tools.update(map(mangled, catalog.tools))
        return catalog

    def _free_prefix(self, name: str, tools: Sequence[str]) -> str:
        """None, if the server's own names already start with it."""
        usual = f"{mangled(name)}_"
        prefix = "" if all(tool.startswith(usual) for tool in tools) else usual
        number = 1
        while any(mangled(prefix + tool) in self._taken_tools for tool in tools):
            number += 1
            prefix = f"{mangled(name)}{number}_"
        return prefix


def _load(file: Path) -> Catalog:
    return load_catalog(read_bytes(file), file.name, findings=[])


def _start(server: Server) -> str:
    return server.get("url") or shlex.join([server["command"], *server.get("args", ())])


def _reason(error: Exception) -> str:
    if isinstance(error, AmacError):
        return "; ".join(filter(None, [error.findings[0].message, error.findings[0].help]))
    return str(error)


def _caveats(use: Use, hidden: Hidden) -> Iterator[str]:
    name = quote(use.entry.name)
    if hidden.values:
        yield (
            f"{name} has private values in {shown(use.entry.file)}, which stay there, so keep that "
            f"file out of git; for `amac catalog`, set {listing(hidden.values)}, as `. {VALUES_FILE}` does"
        )
    if "command" in hidden.server and (added := use.config.added_variables()):
        yield (
            f"{name} gets {listing(added, 5)} from the settings of {use.config.host}, as before; "
            "its catalog does not pin that"
        )


@contextmanager
def _started_in(folder: Path, values: Mapping[str, str]) -> Iterator[None]:
    """Gives a server its folder and its private values, as the gateway will: in the environment."""
    here, before = os.getcwd(), {name: os.environ.get(name) for name in values}
    try:
        os.chdir(folder)
        for name, value in values.items():
            if "\0" in value or not name.isidentifier():
                raise NotAdoptable("it has a private value that no variable can hold")
            os.environ[name] = value
        yield
    finally:
        os.chdir(here)
        for name, earlier in before.items():
            if earlier is not None:
                os.environ[name] = earlier
            elif name in os.environ:
                del os.environ[name]
